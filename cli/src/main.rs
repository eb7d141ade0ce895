//! The `rvtti` command. It links no LLVM, and runs LLVM's tools instead.

mod bisect;
mod calibrate;
mod case;
mod costs;
mod doctor;
mod explain;
mod flags;
mod ir;
mod manual;
mod output;
mod plot;
mod tables;
mod timing;
mod toolchain;
mod tools;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use std::{io, path::PathBuf, process::ExitCode};

/// Loads the rvtti plugin into builds, explains what it does, and measures this CPU for it.
#[derive(Parser)]
#[command(name = "rvtti", version)]
struct Options {
    /// For bisect, calibrate, costs and tables: the llvm-config of the LLVM to use
    #[arg(long, global = true, env = "LLVM_CONFIG", default_value = "llvm-config-22")]
    llvm_config: PathBuf,

    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Print the flags that load the plugin into clang, its linker or cargo
    Flags(flags::Options),
    /// Check that compilers load the plugin, and say how to mend those that do not
    Doctor(doctor::Options),
    /// Show what the plugin does to each function of a file, or why it does nothing
    Explain(explain::Options),
    /// Find the one rewrite with which a test fails, and write a reproducer
    Bisect(bisect::Options),
    /// Time this CPU and write a profile for it
    Calibrate(calibrate::Options),
    /// Compare stock's costs and rvtti's with times measured on this CPU
    Costs(costs::Options),
    /// Regenerate the model's tables of machine opcodes
    Tables(tables::Options),
    /// Print a shell's completion script
    Completions {
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
    /// Write the manual pages into a directory
    Manual { directory: PathBuf },
}

fn run(options: Options) -> Result<()> {
    let tools = || tools::Tools::find(&options.llvm_config);
    match options.command {
        Command::Flags(options) => flags::run(&options),
        Command::Doctor(options) => doctor::run(&options),
        Command::Explain(options) => explain::run(&options),
        Command::Bisect(options) => bisect::run(&tools()?, &options),
        Command::Calibrate(options) => calibrate::run(&tools()?, &options),
        Command::Costs(options) => costs::run(&tools()?, &options),
        Command::Tables(options) => tables::run(&tools()?, &options),
        Command::Completions { shell } => manual::completions(Options::command(), shell),
        Command::Manual { directory } => manual::pages(Options::command(), &directory),
    }
}

fn main() -> ExitCode {
    let Err(error) = run(Options::parse()) else { return ExitCode::SUCCESS };
    // A reader such as `head` has seen enough.
    if error.downcast_ref().is_some_and(|it: &io::Error| it.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}
