//! `rvtti flags`: prints what loads the plugin, quoted for a shell.

use crate::toolchain::{Choices, Host, Toolchain};
use anyhow::Result;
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

pub fn run(options: &Options) -> Result<()> {
    let host = match options.step {
        Step::Compile => Host::Clang,
        Step::Link => Host::Linker,
        Step::Cargo => Host::Rustc,
    };
    let toolchain = Toolchain::find(host, options.compiler.as_deref(), &options.choices)?;
    let flags = toolchain.flags(host);
    let words: Vec<_> = if host == Host::Rustc {
        // Flags from an earlier run of this command are replaced; all others stay.
        let before = env::var("RUSTFLAGS").unwrap_or_default();
        let kept = before.split_whitespace().filter(|flag| {
            let is_ours = |start| flag.starts_with(start) && flag.contains("rvtti");
            !is_ours("-Zllvm-plugins=") && !is_ours("-Cmetadata=")
        });
        let all = kept.chain(flags.iter().map(String::as_str)).collect::<Vec<_>>().join(" ");
        let variables = toolchain.rustc_variables().chain([("RUSTFLAGS".to_owned(), &*all)]);
        let assignments = variables.map(|(name, value)| format!("{name}={}", quoted(value)));
        ["export".to_owned()].into_iter().chain(assignments).collect()
    } else {
        flags.iter().map(|flag| quoted(flag)).collect()
    };
    Ok(writeln!(stdout(), "{}", words.join(" "))?)
}
