//! The plugin's entry point, and how Rust passes join LLVM's pipelines. No panic crosses back.

use crate::ir::{Function, Module};
use crate::option::HostOption;
use crate::remark::Remarks;
use crate::shim;
use crate::tti::{self, Answerer};
use llvm_sys::prelude::{LLVMModuleRef, LLVMValueRef};
use std::ffi::{CStr, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};

pub use shim::{RvttiPipeline as Pipeline, RvttiPluginInfo as PluginInfo};

/// An extension point of LLVM's default pipelines. Twin of `RvttiPoint`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Point {
    /// Before the inliner.
    EarlySimplification,
    /// Before stock's vectorizers; takes function passes only.
    VectorizerStart,
    /// After all of stock's optimizations.
    OptimizerLast,
    /// At the start of a full LTO link.
    FullLtoEarly,
    /// At the end of a full LTO link.
    FullLtoLast,
}

impl Point {
    fn from_raw(raw: shim::RvttiPoint) -> Self {
        match raw {
            shim::RvttiEarlySimplification => Self::EarlySimplification,
            shim::RvttiVectorizerStart => Self::VectorizerStart,
            shim::RvttiOptimizerLast => Self::OptimizerLast,
            shim::RvttiFullLtoEarly => Self::FullLtoEarly,
            shim::RvttiFullLtoLast => Self::FullLtoLast,
            _ => unreachable!("unknown extension point {raw}"),
        }
    }
}

impl Pipeline {
    /// What a pass sees when it is run by name: `-O3` with nothing switched off.
    pub const BY_NAME: Self = Self {
        speed_level: 3,
        size_level: 0,
        before_link: false,
        before_thin_link: false,
        slp_vectorize: true,
        loop_vectorize: true,
    };
}

/// What a pass gets besides the IR.
pub struct PassContext {
    /// The pipeline that the pass is part of.
    pub pipeline: Pipeline,
    /// Reports in the pass's name.
    pub remarks: Remarks,
    pub(crate) analyses: *mut shim::RvttiAnalyses,
}

/// The body of a pass. It returns whether it changed the IR.
pub enum Run {
    /// Runs on each function; LLVM skips those marked `optnone`.
    Function(fn(Function, &PassContext) -> bool),
    /// Runs on the module.
    Module(fn(Module, &PassContext) -> bool),
}

/// A pass, and where the default pipelines run it.
pub struct Pass {
    /// The name for `-passes=`, remarks and opt-bisect.
    pub name: &'static CStr,
    /// Whether it belongs at this point of this pipeline.
    pub runs_at: fn(Point, Pipeline) -> bool,
    /// Its body.
    pub run: Run,
}

impl Pass {
    /// The name as text.
    pub fn name(&self) -> &'static str {
        self.name.to_str().expect("pass names are ASCII")
    }
}

/// What the plugin offers to LLVM.
pub trait Plugin {
    /// What answers the hooks of the replacement TTI.
    type Tti: Answerer;
    /// The plugin's version.
    const VERSION: &'static str;
    /// Every pass, in the order in which those at one point run.
    const PASSES: &'static [Pass];
    /// The options to add to the host's command line.
    const OPTIONS: &'static [HostOption];
    /// Runs after the host has parsed its command line. An error stops the compile.
    fn start() -> Result<(), &'static str>;
    /// Whether default pipelines run `pass` at all.
    fn is_enabled(pass: &Pass, pipeline: Pipeline) -> bool;
    /// Whether the pass of `context` may run on `function`, or on the whole module.
    fn may_run(context: &PassContext, module: Module, function: Option<Function>) -> bool;
}

/// Defines `llvmGetPassPluginInfo`. It has to be Rust, because a cdylib hides C++ symbols.
#[macro_export]
macro_rules! export_plugin {
    ($plugin:ty) => {
        /// LLVM's entry point into a pass plugin.
        #[unsafe(no_mangle)]
        pub extern "C" fn llvmGetPassPluginInfo() -> $crate::pass::PluginInfo {
            $crate::pass::plugin_info::<$plugin>()
        }

        // `-fplugin=` and `-load=` only open the file, but do so before options are parsed.
        #[used]
        #[unsafe(link_section = ".init_array")]
        static ON_OPEN: extern "C" fn() = $crate::pass::set_up::<$plugin>;
    };
}

/// Runs once, when the host opens the file.
#[doc(hidden)]
pub extern "C" fn set_up<P: Plugin>() {
    crate::host::check();
    P::OPTIONS.iter().for_each(HostOption::register);
    tti::register::<P::Tti>();
    let callbacks = shim::RvttiCallbacks {
        start: Some(start::<P>),
        extend: Some(extend::<P>),
        parse: Some(parse::<P>),
    };
    // SAFETY: no pipeline exists yet that could read the callbacks.
    unsafe { shim::rvtti_set_callbacks(callbacks) }
}

#[doc(hidden)]
pub fn plugin_info<P: Plugin>() -> PluginInfo {
    let version = format!("{}\0", P::VERSION).leak();
    // SAFETY: the version is terminated and never freed.
    unsafe { shim::rvtti_plugin_info(version.as_ptr().cast()) }
}

/// Runs `body`, and gives `fallback` if it panics. Every entry from LLVM goes through here.
pub(crate) fn contain<T>(fallback: T, body: impl FnOnce() -> T) -> T {
    catch_unwind(AssertUnwindSafe(body)).unwrap_or(fallback)
}

extern "C" fn start<P: Plugin>() -> shim::RvttiText {
    contain(Err("internal error while starting"), P::start).err().unwrap_or_default().into()
}

extern "C" fn extend<P: Plugin>(
    point: shim::RvttiPoint,
    pipeline: Pipeline,
    list: *mut shim::RvttiPassList,
) {
    contain((), || {
        for pass in P::PASSES {
            if P::is_enabled(pass, pipeline) && (pass.runs_at)(Point::from_raw(point), pipeline) {
                assert!(add::<P>(list, pass, pipeline), "{} cannot run at this point", pass.name());
            }
        }
    });
}

extern "C" fn parse<P: Plugin>(name: shim::RvttiText, list: *mut shim::RvttiPassList) -> bool {
    contain(false, || {
        // SAFETY: the name outlives this call.
        let name = unsafe { name.as_str() };
        let found = P::PASSES.iter().find(|pass| pass.name() == name);
        found.is_some_and(|pass| add::<P>(list, pass, Pipeline::BY_NAME))
    })
}

fn add<P: Plugin>(list: *mut shim::RvttiPassList, pass: &'static Pass, pipeline: Pipeline) -> bool {
    let on_function = matches!(pass.run, Run::Function(_));
    let raw = shim::RvttiPass {
        name: pass.name().into(),
        data: std::ptr::from_ref(pass).cast(),
        pipeline,
        run_on_function: on_function.then_some(run_on_function::<P>),
        run_on_module: (!on_function).then_some(run_on_module::<P>),
    };
    // SAFETY: the shim's callback lent us `list`, and the pass is static.
    unsafe { shim::rvtti_add_pass(list, raw) }
}

fn enter<P: Plugin>(
    data: *const c_void,
    pipeline: Pipeline,
    analyses: *mut shim::RvttiAnalyses,
    (module, function): (Module, Option<Function>),
) -> bool {
    // SAFETY: `add` made `data` from a static pass.
    let pass = unsafe { &*data.cast::<Pass>() };
    let context = PassContext { pipeline, remarks: Remarks(pass.name), analyses };
    let run = || match pass.run {
        Run::Function(run) => function.is_some_and(|function| run(function, &context)),
        Run::Module(run) => run(module, &context),
    };
    contain(None, || Some(P::may_run(&context, module, function) && run())).unwrap_or_else(|| {
        contain((), || recover(&context, module, function));
        // "Changed" makes LLVM drop every cached analysis.
        true
    })
}

/// After a panic. Passes plan before they edit, so the code is sound unless an edit was cut short.
fn recover(context: &PassContext, module: Module, function: Option<Function>) {
    let functions = || module.functions().filter(|&it| function.is_none_or(|only| only == it));
    if let Some(broken) = functions().find(|it| it.is_broken()) {
        let (pass, name) = (context.remarks.pass(), broken.as_value().name());
        crate::host::stop(&format!(
            "an internal error in {pass} left `{name}` broken; build with RVTTI_PASSES=-{pass}"
        ));
    }
    if let Some(at) = functions().flat_map(Function::instructions).next() {
        context.remarks.missed(at, "InternalError", "the pass stopped after an internal error");
    }
}

extern "C" fn run_on_function<P: Plugin>(
    data: *const c_void,
    pipeline: Pipeline,
    function: LLVMValueRef,
    analyses: *mut shim::RvttiAnalyses,
) -> bool {
    let function = Function::new(function);
    enter::<P>(data, pipeline, analyses, (function.module(), Some(function)))
}

extern "C" fn run_on_module<P: Plugin>(
    data: *const c_void,
    pipeline: Pipeline,
    module: LLVMModuleRef,
    analyses: *mut shim::RvttiAnalyses,
) -> bool {
    enter::<P>(data, pipeline, analyses, (Module::new(module), None))
}
