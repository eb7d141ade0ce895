//! The `rvtti-fuzz` command.

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use rvtti_fuzz::campaign::{Campaign, PASSED};
use rvtti_fuzz::generate::{Kernel, source};
use rvtti_fuzz::options::{CommandLine, Mode};
use rvtti_fuzz::{builds, csmith, kernels, modules, scale};

fn main() -> Result<ExitCode> {
    let CommandLine { mode, options } = CommandLine::parse();
    let tally = match mode {
        Mode::Kernels => kernels::run(&Campaign::new(options)?),
        Mode::Builds => builds::run(&Campaign::new(options)?),
        Mode::Csmith { include } => csmith::run(&Campaign::new(options)?, &include),
        Mode::Stress => modules::stress(&Campaign::new(options)?),
        Mode::Corpus { directory } => modules::corpus(&Campaign::new(options)?, &directory),
        Mode::Scale { kinds } => scale::run(&Campaign::new(options)?, &kinds),
        Mode::Show => {
            print!("{}", source(&[Kernel::new(options.seed.into())]));
            return Ok(ExitCode::SUCCESS);
        }
    }?;
    let (passed, failed) = (tally.count(PASSED), tally.failures.len());
    println!("{tally}{passed} passed, {failed} failed");
    Ok(if passed > 0 && failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
