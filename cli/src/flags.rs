//! `rvtti flags`: prints what loads the plugin, quoted for a shell.

use crate::toolchain::{Choices, Host, Toolchain};
use anyhow::{Context, Result};
use cargo_config2::Config;
use std::env;
use std::io::{Write, stdout};
use std::path::PathBuf;

#[derive(clap::ValueEnum, Clone, Copy)]
enum Step {
    /// For clang or clang++, when compiling
    Compile,
    /// For clang or clang++, when linking with ThinLTO or full LTO; selects lld
    Link,
    /// Shell commands that set up the environment: eval "$(rvtti flags cargo)"
    Cargo,
}

#[derive(clap::Args)]
pub struct Options {
    /// What the flags are for
    #[arg(value_enum, default_value = "compile", ignore_case = true)]
    step: Step,

    /// The compiler [default: the first clang that loads the plugin, or rustc]
    #[arg(long, value_name = "PROGRAM")]
    compiler: Option<PathBuf>,

    #[command(flatten)]
    choices: Choices,
}

fn quoted(word: &str) -> String {
    shell_escape::unix::escape(word.into()).into_owned()
}

/// The variable that gives Cargo our flags. It hides every other source of flags, so it also holds
/// those that Cargo would use here, less ours from an earlier run.
fn cargo_variable(ours: Vec<String>) -> Result<(&'static str, String)> {
    const ENCODED: &str = "CARGO_ENCODED_RUSTFLAGS";
    let config = Config::load()?;
    let targets = config.build_target_for_config::<_, &str>([])?;
    let mut all = config.rustflags(&targets[0])?.unwrap_or_default();
    all.flags.retain(|flag| {
        let is_ours = |start| flag.starts_with(start) && flag.contains("rvtti");
        !is_ours("-Zllvm-plugins=") && !is_ours("-Cmetadata=")
    });
    all.flags.extend(ours);
    Ok(match all.encode_space_separated() {
        Ok(plain) if env::var_os(ENCODED).is_none() => ("RUSTFLAGS", plain),
        _ => (ENCODED, all.encode()?),
    })
}

pub fn run(options: &Options) -> Result<()> {
    let host = match options.step {
        Step::Compile => Host::Clang,
        Step::Link => Host::Linker,
        Step::Cargo => Host::Rustc,
    };
    let toolchain = Toolchain::find(host, options.compiler.as_deref(), &options.choices)?;
    let flags = toolchain.flags(host);
    let words: Vec<_> = if host == Host::Rustc {
        let (name, all) = cargo_variable(flags).context("cannot read Cargo's configuration")?;
        let variables = toolchain.rustc_variables().chain([(name.to_owned(), &*all)]);
        let assignments = variables.map(|(name, value)| format!("{name}={}", quoted(value)));
        ["export".to_owned()].into_iter().chain(assignments).collect()
    } else {
        flags.iter().map(|flag| quoted(flag)).collect()
    };
    Ok(writeln!(stdout(), "{}", words.join(" "))?)
}
