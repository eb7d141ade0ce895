//! `rvtti calibrate`: times the catalog and writes the times as a profile.

use crate::case::{self, Selection};
use crate::output;
use crate::timing::{self, Effort};
use crate::tools::Tools;
use anyhow::Result;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Options {
    /// The profile to write [default: the CPU's name, with .toml]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    #[command(flatten)]
    selection: Selection,

    #[command(flatten)]
    effort: Effort,
}

pub fn run(tools: &Tools, options: &Options) -> Result<()> {
    let host = tools.host()?;
    let (cpu, set) = (&host.cpu, host.set.name);
    let path = options.output.clone().unwrap_or_else(|| format!("{cpu}.toml").into());
    output::check(&path)?;
    let mut cases = options.selection.apply(case::listed(host.set))?;
    cases.sort_by_cached_key(|case| case.operation.to_string()); // The model bisects a shipped profile.
    let measured = timing::measure(tools, &host, &cases, &options.effort)?;

    let mut text = format!(
        "# Reciprocal throughputs from `rvtti calibrate`.\nversion = 1\ncpu = \"{cpu}\"\n\
         instruction-set = \"{set}\"\n\n[cycles]\n"
    );
    for (case, cycles) in cases.iter().zip(measured) {
        text += &format!("\"{}\" = {cycles:.2}\n", case.operation);
    }
    output::write(&path, &text)?;
    println!("Wrote {} operations for {cpu} to {}.", cases.len(), path.display());
    println!("Name that file in RVTTI_PROFILE, and compile for this CPU (-march=native).");
    Ok(())
}
