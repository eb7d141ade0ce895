//! The compilers, their flags, and where their outputs go.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fmt, fs};

use anyhow::{Context, Result, ensure};

use crate::cache::Key;
use crate::options::{Options, Suite};
use crate::variant::Variant;
use crate::{command, cpu};

/// What the hand-written kernels need beyond the user's flags.
pub const INTRINSICS_FLAG: &str = "-mavx2";

/// A path inside this package.
pub fn source_path(relative: impl AsRef<Path>) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

/// A path inside the repository's `target`.
pub fn target_path(relative: &str) -> PathBuf {
    source_path("").with_file_name("target").join(relative)
}

/// The script that every compile goes through; see [`Compiler::configure`].
pub fn timed_compile() -> PathBuf {
    source_path("timed-compile")
}

/// A compiler with its flags. Its hash changes whenever its output might.
#[derive(Clone, Hash)]
pub struct Compiler {
    /// The command.
    pub program: String,
    /// The flags, which follow any others.
    pub flags: Vec<String>,
    /// The first line of `--version`.
    pub version: String,
    /// Covers [`timed_compile`].
    script: Key,
    plugin: Option<Key>,
}

impl Compiler {
    fn new(program: &str, flags: Vec<String>) -> Result<Self> {
        let version = command::version(program)?;
        let script = Key::of_files([timed_compile()])?;
        Ok(Self { program: program.to_owned(), flags, version, script, plugin: None })
    }

    /// The same compiler with more flags.
    pub fn with_flags(&self, flags: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let mut compiler = self.clone();
        compiler.flags.extend(flags.into_iter().map(Into::into));
        compiler
    }

    /// Makes [`timed_compile`] act as this compiler under `command`, and starts the logs of
    /// `output` afresh.
    pub fn configure(&self, command: &mut Command, output: &Path) -> Result<()> {
        for (variable, extension) in [("BENCH_TIME_LOG", "seconds"), ("BENCH_SIZE_LOG", "bytes")] {
            let log = output.with_added_extension(extension);
            fs::write(&log, "")?;
            command.env(variable, log);
        }
        command
            .env("BENCH_COMPILER", &self.program)
            .env("BENCH_FLAGS", self.flags.join("\n"))
            // The log needs decimal points.
            .env("LC_ALL", "C");
        Ok(())
    }
}

/// What the compiler took for a build, and what it gave.
#[derive(Clone, Copy)]
pub struct Compile {
    /// CPU time.
    pub seconds: f64,
    /// The size of the code in its objects.
    pub bytes: f64,
}

impl Compile {
    /// The figures of `output`, from when it was last built.
    pub fn of(output: &Path) -> Result<Self> {
        let total = |extension| -> Result<f64> {
            let log = fs::read_to_string(output.with_added_extension(extension))?;
            ensure!(!log.is_empty(), "nothing was compiled for {}", output.display());
            log.split_whitespace().map(|number| Ok(number.parse::<f64>()?)).sum()
        };
        Ok(Self { seconds: total("seconds")?, bytes: total("bytes")? })
    }
}

/// Everything that builds jobs.
#[derive(Clone)]
pub struct Toolchain {
    /// The C and C++ compiler of each variant that takes part.
    pub c: BTreeMap<Variant, Compiler>,
    /// rustc, with and without the plugin.
    pub rust: BTreeMap<Variant, Compiler>,
    /// Where builds go. Each set of flags has its own, so that switching rebuilds nothing.
    pub directory: PathBuf,
}

impl Toolchain {
    /// Finds the compilers and the plugin, and checks that this CPU can run their output.
    pub fn new(options: &Options) -> Result<Self> {
        let flags: Vec<_> = options.flags.split_whitespace().map(str::to_owned).collect();
        let clang = Compiler::new(&options.clang, flags.clone())?;
        let missing = cpu::missing_features(&clang.program, &flags)?;
        ensure!(
            missing.is_empty(),
            "this CPU lacks {}, which `{}` needs; try --flags '-O3 -march=native -ffp-contract=off'",
            missing.join(", "),
            options.flags
        );

        let plugin = options.plugin.clone().unwrap_or_else(|| target_path("release/librvtti.so"));
        let plugin = fs::canonicalize(&plugin).with_context(|| {
            format!("no plugin at {}; build it with `cargo build --release`", plugin.display())
        })?;
        let plugin_key = Some(plugin_key(&plugin, env::vars_os())?);
        let with_plugin = |compiler: &Compiler, flag: &str| Compiler {
            plugin: plugin_key,
            ..compiler.with_flags([format!("{flag}={}", plugin.display())])
        };

        let plugin_flags = options.plugin_flags.as_deref().unwrap_or_default().split_whitespace();
        let mut c = BTreeMap::from([
            (Variant::Plugin, with_plugin(&clang, "-fpass-plugin").with_flags(plugin_flags)),
            (Variant::Stock, clang.clone()),
        ]);
        if !options.no_gcc {
            let gcc = Compiler::new(&options.gcc, flags.clone())
                .context("name a gcc with --gcc, or pass --no-gcc")?;
            c.insert(Variant::Gcc, gcc);
        }
        if !options.no_simd
            && cfg!(target_arch = "x86_64")
            && cpu::missing_features(&clang.program, &[INTRINSICS_FLAG.to_owned()])?.is_empty()
        {
            c.insert(Variant::Simd, clang);
        }

        let rustc = Compiler::new("rustc", rust_flags(&flags))?;
        let rust = BTreeMap::from([
            (Variant::Plugin, with_plugin(&rustc, "-Zllvm-plugins")),
            (Variant::Stock, rustc),
        ]);

        let name =
            flags.iter().map(|flag| flag.trim_start_matches('-')).collect::<Vec<_>>().join("_");
        let directory = target_path("bench").join(name.replace(['/', '=', ','], "-"));
        Ok(Self { c, rust, directory })
    }

    /// Only the stock and the plugin variants.
    pub fn without_rivals(&self) -> Self {
        let mut toolchain = self.clone();
        toolchain.c.retain(|variant, _| matches!(variant, Variant::Stock | Variant::Plugin));
        toolchain
    }

    /// Where a suite's builds go.
    pub fn directory_of(&self, suite: Suite) -> PathBuf {
        self.directory.join(suite.to_string())
    }

    /// Stock clang.
    pub fn clang(&self) -> &Compiler {
        &self.c[&Variant::Stock]
    }
}

impl fmt::Display for Toolchain {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "clang   {}", self.clang().version)?;
        if let Some(gcc) = self.c.get(&Variant::Gcc) {
            writeln!(f, "gcc     {}", gcc.version)?;
        }
        writeln!(f, "rustc   {}", self.rust[&Variant::Stock].version)?;
        writeln!(f, "flags   {}", self.c[&Variant::Plugin].flags.join(" "))?;
        writeln!(f, "builds  {}", self.directory.display())
    }
}

/// Covers the plugin's bytes, its settings, and any file that a setting names, such as a profile.
fn plugin_key(
    plugin: &Path,
    environment: impl Iterator<Item = (OsString, OsString)>,
) -> Result<Key> {
    let settings: BTreeMap<_, _> = environment
        .filter(|(name, _)| name.to_string_lossy().starts_with("RVTTI_"))
        .map(|(name, value)| (name, (fs::read(&value).ok(), value)))
        .collect();
    Ok(Key::of((Key::of_files([plugin])?, settings)))
}

/// rustc's spelling of the last `-O` and the last `-march`.
fn rust_flags(c_flags: &[String]) -> Vec<String> {
    let last = |prefix| c_flags.iter().rev().find_map(|flag| flag.strip_prefix(prefix));
    let level = match last("-O") {
        None => "0",
        Some("" | "g") => "1",
        Some("fast") => "3",
        Some(level) => level,
    };
    let cpu = last("-march=").map(|cpu| format!("-Ctarget-cpu={cpu}"));
    [format!("-Copt-level={level}")].into_iter().chain(cpu).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rustc_gets_the_last_level_and_cpu() {
        let flags = ["-O3", "-march=x86-64-v3", "-ffp-contract=off", "-O2"].map(String::from);
        assert_eq!(rust_flags(&flags), ["-Copt-level=2", "-Ctarget-cpu=x86-64-v3"]);
        assert_eq!(rust_flags(&[]), ["-Copt-level=0"]);
    }

    #[test]
    fn the_plugin_key_follows_its_bytes_its_settings_and_their_files() {
        let directory = tempfile::tempdir().unwrap();
        let (plugin, profile) = (directory.path().join("plugin"), directory.path().join("profile"));
        let key = |bytes: &str, variable: &str, profile_text: &str| {
            fs::write(&plugin, bytes).unwrap();
            fs::write(&profile, profile_text).unwrap();
            plugin_key(&plugin, [(variable.into(), profile.clone().into())].into_iter()).unwrap()
        };
        let base = key("one", "RVTTI_PROFILE", "a");
        assert_eq!(base, key("one", "RVTTI_PROFILE", "a"));
        assert_ne!(base, key("two", "RVTTI_PROFILE", "a"));
        assert_ne!(base, key("one", "RVTTI_PROFILE", "b"));
        assert_ne!(base, key("one", "EDITOR", "a"));
        assert_eq!(key("one", "EDITOR", "a"), key("one", "PAGER", "b"));
    }
}
