//! The `rvtti` command. It links no LLVM, and runs LLVM's tools instead.

mod calibrate;
mod case;
mod costs;
mod ir;
mod output;
mod plot;
mod tables;
mod timing;
mod tools;

use anyhow::Result;
use clap::{Parser, Subcommand};
use std::path::PathBuf;

/// Measures this CPU for rvtti's cost model.
#[derive(Parser)]
#[command(name = "rvtti", version)]
struct Options {
    /// The llvm-config of the LLVM that the plugin is built for
    #[arg(long, global = true, env = "LLVM_CONFIG", default_value = "llvm-config-22")]
    llvm_config: PathBuf,

    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Time this CPU and write a profile for it
    Calibrate(calibrate::Options),
    /// Compare stock's costs and rvtti's with times measured on this CPU
    Costs(costs::Options),
    /// Regenerate the model's tables of machine opcodes
    Tables(tables::Options),
}

fn main() -> Result<()> {
    let options = Options::parse();
    let tools = tools::Tools::find(&options.llvm_config)?;
    match options.command {
        Command::Calibrate(options) => calibrate::run(&tools, &options),
        Command::Costs(options) => costs::run(&tools, &options),
        Command::Tables(options) => tables::run(&tools, &options),
    }
}
