//! What runs where.

use rvtti_ffi::pass::{Pass, Pipeline, Plugin};

/// The plugin as LLVM sees it.
pub struct Rvtti;

impl Plugin for Rvtti {
    const VERSION: &'static str = env!("CARGO_PKG_VERSION");
    const PASSES: &'static [Pass] = crate::passes::ALL;

    fn is_enabled(_: &Pass, pipeline: Pipeline) -> bool {
        pipeline.speed_level >= 2
    }
}
