//! Builds the same sources with stock clang, gcc and clang plus the plugin, compares their
//! outputs and prints their times. `docs/benchmarks.md` is the manual.

mod cache;
mod chart;
mod codecs;
mod command;
mod cpu;
mod kernels;
mod measure;
mod options;
mod progress;
mod report;
mod simulate;
mod toolchain;
mod variant;

use std::fs;
use std::num::NonZeroU32;

use anyhow::{Context, Result, bail, ensure};
use clap::Parser;

use measure::Job;
use options::{Options, Suite};
use toolchain::Toolchain;

fn main() -> Result<()> {
    let options = Options::parse();
    if let Some(file) = &options.chart {
        let is_placed = file.with_file_name(".").is_dir() && !file.is_dir();
        ensure!(is_placed, "cannot write {}: name a file in an existing directory", file.display());
    }
    let toolchain = Toolchain::new(&options)?;
    if let Some(cpu) = options.simulate {
        let suites = options
            .suites
            .iter()
            .filter(|&&suite| !matches!(suite, Suite::Codecs | Suite::CompileTime));
        return suites
            .copied()
            .try_for_each(|suite| simulate::run(cpu, suite, &options, &toolchain));
    }
    println!("{toolchain}");

    let mut results = Vec::new();
    for &suite in &options.suites {
        let jobs = match options.rebuild {
            Some(times) => rebuild(times, suite, &options, &toolchain)?,
            None => build(suite, &options, &toolchain)?,
        };
        if jobs.is_empty() {
            continue;
        }
        let outcomes = measure::run(suite, &jobs, &options)?;
        if !options.check {
            println!("{}", report::table(suite, &outcomes));
        }
        results.push((suite, outcomes));
    }

    let outcomes = results.iter().flat_map(|(_, outcomes)| outcomes);
    let job_count = outcomes.clone().count();
    let mismatches: Vec<_> = outcomes.flat_map(measure::Outcome::mismatches).collect();
    ensure!(
        job_count > 0,
        "no job in the chosen suites has `{}` in its name",
        options.filters.join("` or `")
    );
    if !mismatches.is_empty() {
        let hint = if options.flags.contains("-ffp-contract=off") {
            ""
        } else {
            "\nWithout -ffp-contract=off, gcc and the intrinsics may round differently: \
             see --no-gcc and --no-simd."
        };
        bail!("outputs differ\n{}{hint}", mismatches.join("\n"));
    }
    println!("All builds gave identical output ({job_count} checked).");
    if let Some(file) = &options.chart {
        let caption = format!("{}; {}", toolchain.clang().version, options.flags);
        let svg = chart::bars(&caption, &results)?;
        fs::write(file, svg).with_context(|| format!("cannot write {}", file.display()))?;
    }
    Ok(())
}

fn build(suite: Suite, options: &Options, toolchain: &Toolchain) -> Result<Vec<Job>> {
    match suite {
        Suite::Codecs => codecs::build(suite, options, toolchain),
        Suite::CompileTime => {
            let toolchain = toolchain.without_rivals();
            let mut jobs = codecs::build(suite, options, &toolchain)?;
            jobs.extend(kernels::build(suite, options, &toolchain)?);
            Ok(jobs)
        }
        Suite::Kernels | Suite::Blocks | Suite::Holdout | Suite::Idioms | Suite::Passes => {
            kernels::build(suite, options, toolchain)
        }
    }
}

/// Builds from nothing each time, and keeps the shortest compile of each variant.
fn rebuild(
    times: NonZeroU32,
    suite: Suite,
    options: &Options,
    toolchain: &Toolchain,
) -> Result<Vec<Job>> {
    let mut best: Vec<Job> = Vec::new();
    for _ in 0..times.get() {
        let directory = toolchain.directory_of(suite);
        if directory.exists() {
            fs::remove_dir_all(directory)?;
        }
        let mut jobs = build(suite, options, toolchain)?;
        let builds = jobs.iter_mut().flat_map(|job| &mut job.builds);
        for (new, old) in builds.zip(best.iter().flat_map(|job| &job.builds)) {
            new.compile.seconds = new.compile.seconds.min(old.compile.seconds);
        }
        best = jobs;
    }
    Ok(best)
}
