//! `rvtti bisect`: finds the first step of the plugin with which a test fails.

use crate::tools::Tools;
use anyhow::{Context, Result, bail, ensure};
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::io::{Write, stdout};
use std::path::{Path, PathBuf};
use std::process::Command;

#[derive(clap::Args)]
pub struct Options {
    /// Where the reproducer goes
    #[arg(short, long, value_name = "FILE", default_value = "rvtti-reproducer.ll")]
    output: PathBuf,

    /// A command that builds from scratch with the plugin, runs the test, and fails if that does
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

impl Options {
    /// Whether the test passes if the plugin takes no step after `last`.
    fn passes(&self, last: u64, directory: &Path) -> Result<bool> {
        let mut setting = OsString::from(format!("{last},"));
        setting.push(directory);
        let mut command = Command::new(&self.command[0]);
        command.args(&self.command[1..]).env("RVTTI_BISECT", setting);
        command.envs([("CCACHE_DISABLE", "1"), ("SCCACHE_RECACHE", "1")]);
        let ran = command.output().context(format!("cannot run {}", self.command[0].display()))?;
        if last == 0 && !ran.status.success() {
            bail!(
                "the command fails with all passes off too; try RVTTI_PROFILE=stock\n{}",
                String::from_utf8_lossy(&ran.stderr).trim_end()
            );
        }
        Ok(ran.status.success())
    }
}

pub fn run(tools: &Tools, options: &Options) -> Result<()> {
    let directory = tempfile::tempdir()?;
    let passes = |last| options.passes(last, directory.path());
    ensure!(!passes(u64::MAX)?, "the command succeeds, so there is nothing to look for");
    let log = fs::read_to_string(directory.path().join("steps")).unwrap_or_default();
    let step = |line| str::split_once(line, '\t').and_then(|it| Some((it.0.parse().ok()?, it.1)));
    let steps: BTreeMap<u64, &str> = log.lines().filter_map(step).collect();
    let steps: Vec<_> = steps.into_iter().collect();
    ensure!(
        !steps.is_empty(),
        "the plugin did not run: build with it, at -O2 or -O3, from scratch"
    );
    passes(0)?;

    let mut suspects = &steps[..];
    while suspects.len() > 1 {
        eprintln!("{} steps are left", suspects.len());
        let (earlier, later) = suspects.split_at(suspects.len() / 2);
        suspects = if passes(earlier[earlier.len() - 1].0)? { later } else { earlier };
    }
    let (last, place) = suspects[0];
    ensure!(!passes(last)?, "the command does not fail every time");
    let [pass, function, source] = place.splitn(3, '\t').collect::<Vec<_>>()[..] else {
        bail!("the list of steps is damaged")
    };

    let (module, output) =
        (directory.path().join("before.ll"), std::path::absolute(&options.output)?);
    let mut out = stdout();
    writeln!(out, "The test first fails with step {last}: {pass} on `{function}` of {source}.")?;
    // A call through an ifunc means nothing without its resolver and versions.
    if function.is_empty() || pass == "rvtti-fmv-bypass" {
        fs::copy(&module, &output).context(format!("cannot write {}", output.display()))?;
    } else {
        let extract = tools.tool("llvm-extract").args(["-S", "--keep-const-init"]);
        extract.arg(format!("--func={function}")).arg(&module).arg("-o").arg(&output).run()?;
    }
    let shown = shell_escape::escape(options.output.to_string_lossy());
    writeln!(out, "To repeat it: opt -load-pass-plugin=librvtti.so -passes={pass} -S {shown}")?;
    Ok(writeln!(out, "To avoid it: RVTTI_PASSES=-{pass}")?)
}
