//! `rvtti completions` and `rvtti manual`: both are generated from the options.

use anyhow::{Context, Result};
use clap_complete::Shell;
use std::io::{Write, stdout};
use std::path::Path;

pub fn completions(mut command: clap::Command, shell: Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "rvtti", &mut script);
    Ok(stdout().write_all(&script)?)
}

pub fn pages(command: clap::Command, directory: &Path) -> Result<()> {
    std::fs::create_dir_all(directory)
        .and_then(|()| clap_mangen::generate_to(command, directory))
        .with_context(|| format!("cannot write into {}", directory.display()))
}
