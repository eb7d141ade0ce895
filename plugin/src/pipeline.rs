//! What runs where.

use crate::settings::{self, Settings};
use rvtti_ffi::ir::{Function, Module};
use rvtti_ffi::option::HostOption;
use rvtti_ffi::pass::{Pass, PassContext, Pipeline, Plugin};

/// The plugin as LLVM sees it.
pub struct Rvtti;

impl Plugin for Rvtti {
    type Tti = crate::tti::Target;

    const VERSION: &'static str = env!("CARGO_PKG_VERSION");
    const PASSES: &'static [Pass] = crate::passes::ALL;
    const OPTIONS: &'static [HostOption] = settings::OPTIONS;

    fn start() -> Result<(), &'static str> {
        Settings::check().map(drop)
    }

    fn is_enabled(pass: &Pass, pipeline: Pipeline) -> bool {
        pipeline.speed_level >= 2 && Settings::get().passes.includes(pass.name())
    }

    fn may_run(context: &PassContext, module: Module, function: Option<Function>) -> bool {
        crate::bisect::allows_run(context, module, function)
    }
}
