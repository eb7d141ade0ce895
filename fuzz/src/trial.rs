//! One test of one input: a temporary folder, and the commands that ran in it.

use std::collections::BTreeSet;
use std::fmt::{self, Write};
use std::fs;
use std::path::{Path, PathBuf, absolute};
use std::process::{Command, ExitStatus, Stdio};

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

use crate::options::Options;
use crate::tally::Tally;

/// A compile that takes longer has run away.
const COMPILE_SECONDS: u32 = 120;
const RECORD: &str = "remarks.yaml";

/// What went wrong with an input, and what the tool or the program printed.
#[derive(Clone, Debug)]
pub enum Fault {
    /// The compiler crashed, panicked, timed out or failed to verify.
    Compile(String),
    /// The program crashed, or computed something else than at `-O0`.
    Run(String),
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Compile(detail) => write!(f, "the compile failed: {}", detail.trim()),
            Self::Run(detail) => write!(f, "wrong code: {}", detail.trim()),
        }
    }
}

/// A fault and the trial that showed it.
pub struct Finding {
    /// What went wrong.
    pub fault: Fault,
    /// Where.
    pub trial: Trial,
}

/// Which compiler is on trial.
#[derive(Clone, Copy, PartialEq)]
pub enum Compiler {
    /// With the plugin.
    Plugin,
    /// Without, to tell whose fault a failure is.
    Stock,
}

/// LLVM's tools and the plugin.
pub struct Tools {
    llvm: PathBuf,
    plugin: PathBuf,
    plugin_flags: Vec<String>,
    fail_on: Option<String>,
}

/// The arguments in a text that has no quotes.
pub fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(str::to_owned).collect()
}

impl Tools {
    /// Those that the options name.
    pub fn new(options: &Options) -> Result<Self> {
        let beside = std::env::current_exe()?.with_file_name("librvtti.so");
        Ok(Self {
            llvm: absolute(&options.llvm)?,
            plugin: absolute(options.plugin.as_ref().unwrap_or(&beside))?,
            plugin_flags: words(&options.plugin_flags),
            fail_on: options.fail_on.clone(),
        })
    }

    /// The passes that the plugin adds to `-O3`. Asking shows that it loads, and that its settings
    /// are good.
    pub fn pass_names(&self) -> Result<BTreeSet<String>> {
        let plugin = self.plugin.display();
        ensure!(self.plugin.is_file(), "no plugin at {plugin}; build it, or name it with --plugin");
        let mut print = self.command("opt", "-passes=default<O3> -print-pipeline-passes /dev/null");
        print.extend(["-disable-output".to_owned(), format!("-load-pass-plugin={plugin}")]);
        let pipeline = Trial::new()?.must(print)?;
        let names =
            pipeline.trim().split([',', '(', ')']).filter(|name| name.starts_with("rvtti-"));
        Ok(names.map(str::to_owned).collect())
    }

    /// One of LLVM's tools with arguments.
    pub fn command(&self, tool: &str, arguments: &str) -> Vec<String> {
        [vec![self.llvm.join(tool).display().to_string()], words(arguments)].concat()
    }

    /// Stock clang.
    pub fn clang(&self, arguments: &str) -> Vec<String> {
        self.command("clang", &format!("-w -fno-crash-diagnostics -fno-math-errno {arguments}"))
    }

    /// The clang on trial, which verifies the IR after every pass.
    pub fn subject_clang(&self, compiler: Compiler, arguments: &str) -> Vec<String> {
        let command = self.clang(&format!("-Xclang -llvm-verify-each {arguments}"));
        let record =
            format!("-foptimization-record-file={RECORD} -foptimization-record-passes=rvtti");
        self.with_plugin(compiler, command, "-fpass-plugin", &record)
    }

    /// The opt on trial, which does too.
    pub fn subject_opt(&self, compiler: Compiler, arguments: &str) -> Vec<String> {
        let command = self.command("opt", &format!("-verify-each -disable-output {arguments}"));
        let record = format!("-pass-remarks-output={RECORD} -pass-remarks-filter=rvtti");
        self.with_plugin(compiler, command, "-load-pass-plugin", &record)
    }

    /// The fault that it is if the trial's last compile gave the remark that `--fail-on` names.
    pub fn unwanted_remark(&self, trial: &Trial) -> Result<Option<Fault>> {
        let record = fs::read(trial.path(RECORD))?;
        let is_given = |name: &&String| {
            String::from_utf8_lossy(&record).split_whitespace().any(|word| word == *name)
        };
        Ok(self.fail_on.iter().find(is_given).map(|name| Fault::Compile(format!("remark {name}"))))
    }

    fn with_plugin(
        &self,
        compiler: Compiler,
        mut command: Vec<String>,
        load: &str,
        record: &str,
    ) -> Vec<String> {
        if compiler == Compiler::Plugin {
            command.push(format!("{load}={}", self.plugin.display()));
            command.extend(words(record).into_iter().chain(self.plugin_flags.clone()));
        }
        command
    }
}

/// What a command did.
pub struct Ran {
    /// How it ended.
    pub status: ExitStatus,
    /// Its standard output.
    pub output: String,
    /// Its standard error.
    pub errors: String,
}

impl Ran {
    /// How it ended, in words.
    pub fn ending(&self) -> String {
        if self.status.code() == Some(124) {
            "timed out".to_owned()
        } else {
            self.status.to_string()
        }
    }
}

/// A temporary folder that remembers the commands run in it.
pub struct Trial {
    folder: TempDir,
    script: String,
}

impl Trial {
    /// An empty one.
    pub fn new() -> Result<Self> {
        let mut script = "#!/bin/sh\ncd \"$(dirname \"$0\")\" || exit\n".to_owned();
        for (name, value) in std::env::vars_os() {
            let (name, value) = (name.to_string_lossy(), value.to_string_lossy());
            if name.starts_with("RVTTI_") {
                writeln!(script, "export {name}={}", shlex::try_quote(&value)?)?;
            }
        }
        Ok(Self { folder: tempfile::tempdir()?, script })
    }

    /// The path of a file in it.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Makes a file in it.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<()> {
        Ok(fs::write(self.path(name), contents)?)
    }

    /// Runs a command for at most this long.
    pub fn run(&mut self, seconds: u32, command: Vec<String>) -> Result<Ran> {
        writeln!(self.script, "{}", shlex::try_join(command.iter().map(String::as_str))?)?;
        let ran = Command::new("timeout")
            .arg(seconds.to_string())
            .args(&command)
            .current_dir(&self.folder)
            // Symbolizing a crash takes seconds, at every step of a reduction.
            .env("LLVM_DISABLE_SYMBOLIZATION", "1")
            .stdin(Stdio::null())
            .output()
            .context("cannot run `timeout`")?;
        let [output, errors] =
            [ran.stdout, ran.stderr].map(|text| String::from_utf8_lossy(&text).into_owned());
        if matches!(ran.status.code(), Some(126 | 127)) {
            bail!(
                "cannot run `{}`; `scripts/install --tests` installs what is needed\n{errors}",
                command[0]
            );
        }
        Ok(Ran { status: ran.status, output, errors })
    }

    /// Runs a command that has no reason to fail, and gives its output.
    pub fn must(&mut self, command: Vec<String>) -> Result<String> {
        let ran = self.run(COMPILE_SECONDS, command.clone())?;
        if !ran.status.success() {
            self.folder.disable_cleanup(true);
        }
        let (command, folder) = (command.join(" "), self.folder.path().display());
        ensure!(
            ran.status.success(),
            "`{command}` failed in {folder} ({})\n{}",
            ran.ending(),
            ran.errors
        );
        Ok(ran.output)
    }

    /// Runs the compiler on trial, and counts its remarks.
    pub fn compile(&mut self, command: Vec<String>, tally: &mut Tally) -> Result<Option<Fault>> {
        self.write(RECORD, "")?;
        let ran = self.run(COMPILE_SECONDS, command)?;
        // The plugin contains its panics, so the compile succeeds after one.
        if !ran.status.success() || ran.errors.contains("panicked") {
            return Ok(Some(Fault::Compile(format!("{}\n{}", ran.ending(), ran.errors))));
        }
        tally.add_remarks(&String::from_utf8_lossy(&fs::read(self.path(RECORD))?));
        Ok(None)
    }

    /// The trial as a finding, if there is a fault.
    pub fn found(self, fault: Option<Fault>) -> Option<Finding> {
        fault.map(|fault| Finding { fault, trial: self })
    }
}

impl Finding {
    /// Copies the trial's files to a folder, with `fault.txt` and its commands as `repeat.sh`.
    pub fn keep(&self, folder: &Path) -> Result<()> {
        self.trial.write("fault.txt", format!("{}\n", self.fault))?;
        self.trial.write("repeat.sh", &self.trial.script)?;
        fs::create_dir_all(folder)
            .with_context(|| format!("cannot create {}", folder.display()))?;
        for file in fs::read_dir(&self.trial.folder)? {
            let file = file?;
            fs::copy(file.path(), folder.join(file.file_name()))?;
        }
        Ok(())
    }
}
