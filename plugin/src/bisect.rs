//! Numbers each step that the plugin takes, and leaves out those past a limit, for `rvtti bisect`.
//!
//! A step is one run of a pass, or one rewrite within it. Its number is a hash of its module and
//! then its place in time there, so it is the same in any build that allows all lower ones.

use crate::settings::Settings;
use rustc_hash::{FxBuildHasher, FxHashMap};
use rvtti_ffi::ir::{Function, Module, Value};
use rvtti_ffi::pass::PassContext;
use std::ffi::OsStr;
use std::fs::File;
use std::hash::BuildHasher;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Mutex;

/// The value of the `bisect` setting.
pub struct Bisect {
    /// The last step that is taken.
    last: u64,
    /// Where the module goes, as it was before that step.
    snapshot: PathBuf,
    /// Gets a line for each step: its number, pass, function and module.
    log: File,
    /// How many steps each module has had.
    counts: Mutex<FxHashMap<u32, u32>>,
}

impl Bisect {
    /// Reads `LAST,DIRECTORY`.
    pub fn from_setting(text: &OsStr) -> Result<Option<Self>, String> {
        if text.is_empty() {
            return Ok(None);
        }
        let parts = text.to_str().and_then(|text| text.split_once(','));
        let (last, directory) = parts
            .and_then(|(last, directory)| Some((last.parse().ok()?, PathBuf::from(directory))))
            .ok_or("expected a step's number, a comma and a directory")?;
        let log = File::options().create(true).append(true).open(directory.join("steps"));
        let log =
            log.map_err(|cause| format!("cannot write in {}: {cause}", directory.display()))?;
        Ok(Some(Self {
            last,
            snapshot: directory.join("before.ll"),
            log,
            counts: Mutex::default(),
        }))
    }

    fn takes_step(&self, context: &PassContext, module: Module, function: &str) -> bool {
        let (source, pass) = (module.source_name(), context.remarks.pass());
        let unit = FxBuildHasher.hash_one((source, context.pipeline.before_link)) as u32;
        let count = {
            let mut counts = self.counts.lock().expect("counting does not panic");
            *counts.entry(unit).and_modify(|count| *count += 1).or_default()
        };
        let step = u64::from(unit) << 32 | u64::from(count + 1);
        // One write, so that the lines of parallel compiles do not mix.
        let line = format!("{step}\t{pass}\t{function}\t{source}").replace('\n', " ") + "\n";
        (&self.log).write_all(line.as_bytes()).expect("cannot write the list of steps");
        if step == self.last {
            std::fs::write(&self.snapshot, module.text()).expect("cannot write the module");
        }
        step <= self.last
    }
}

/// Whether a pass may run on `function`, or on the whole module.
pub fn allows_run(context: &PassContext, module: Module, function: Option<Function>) -> bool {
    Settings::get().bisect.as_ref().is_none_or(|bisect| {
        bisect.takes_step(context, module, function.map_or("", |it| it.as_value().name()))
    })
}

/// Whether a pass may make the rewrite at the instruction `at`. It asks just before it edits.
pub fn allows_rewrite(context: &PassContext, at: Value) -> bool {
    let function = at.block().expect("an instruction").function();
    allows_run(context, function.module(), Some(function))
}
