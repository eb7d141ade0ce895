//! `rvtti doctor`: tries the plugin in each compiler, and says how to mend what fails.

use crate::toolchain::{Choices, Host, Toolchain};
use anyhow::{Result, ensure};
use std::collections::BTreeSet;
use std::io::{Write, stdout};
use std::path::{Path, PathBuf};
use std::{env, fs};

#[derive(clap::Args)]
pub struct Options {
    /// Compilers that must all work [default: each clang and rustc on the path; one must work]
    compilers: Vec<PathBuf>,

    #[command(flatten)]
    choices: Choices,
}

/// Every `clang`, `clang-N` and `rustc` on the path, once each.
fn compilers_on_path() -> Vec<PathBuf> {
    let is_compiler = |name: &str| {
        let major = name.strip_prefix("clang-").and_then(|major| major.parse::<u32>().ok());
        name == "clang" || name == "rustc" || major.is_some()
    };
    let path = env::var_os("PATH").unwrap_or_default();
    let files = env::split_paths(&path).flat_map(fs::read_dir).flatten().flatten();
    let names = files.filter_map(|file| file.file_name().into_string().ok());
    let names: BTreeSet<_> = names.filter(|name| is_compiler(name)).collect();
    names.into_iter().flat_map(which::which).collect()
}

/// Reports on one compiler, and on its linker. Gives whether the compiler works.
fn examine(out: &mut impl Write, compiler: &Path, choices: &Choices) -> Result<bool> {
    let is_rustc =
        compiler.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"rustc"));
    let host = if is_rustc { Host::Rustc } else { Host::Clang };
    let indented = |cause: anyhow::Error| format!("{cause:#}").replace('\n', "\n    ");
    writeln!(out, "{}", compiler.display())?;
    let found = Toolchain::new(host, compiler, choices);
    let toolchain = match found.and_then(|toolchain| toolchain.check(host).map(|()| toolchain)) {
        Ok(toolchain) => toolchain,
        Err(cause) => {
            writeln!(out, "  FAILS: {}", indented(cause))?;
            return Ok(false);
        }
    };
    let major = toolchain.major;
    writeln!(out, "  ok: LLVM {major} loads {}", toolchain.plugin)?;
    if host == Host::Clang {
        match toolchain.check(Host::Linker) {
            Ok(()) => writeln!(out, "  ok: its lld loads it too")?,
            Err(cause) => {
                writeln!(out, "  for link-time passes, install lld-{major}: {}", indented(cause))?
            }
        }
    }
    Ok(true)
}

pub fn run(options: &Options) -> Result<()> {
    let are_named = !options.compilers.is_empty();
    let compilers = if are_named { options.compilers.clone() } else { compilers_on_path() };
    let mut working = 0;
    for compiler in &compilers {
        working += usize::from(examine(&mut stdout(), compiler, &options.choices)?);
    }
    ensure!(!compilers.is_empty(), "there is no clang or rustc on the path: install clang-22");
    let needed = if are_named { compilers.len() } else { 1 };
    ensure!(working >= needed, "{working} of {} compilers load the plugin", compilers.len());
    Ok(())
}
