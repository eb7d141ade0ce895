//! Times cases on this CPU.

use crate::case::Case;
use crate::tools::{Host, Tools};
use anyhow::{Context, Result, ensure};
use std::fs;
use std::process::{Command, Stdio};

/// Enough independent copies to fill every port, and to dwarf the loop's own branch.
const COPIES: u32 = 12;
const CASES_PER_FILE: usize = 400;

/// How long to time.
#[derive(clap::Args)]
pub struct Effort {
    /// How often each operation is timed; its best time counts
    #[arg(long, default_value_t = 200, value_parser = clap::value_parser!(u32).range(3..=100_000))]
    rounds: u32,
}

/// The reciprocal throughput of each case, in cycles.
pub fn measure(tools: &Tools, host: &Host, cases: &[Case], effort: &Effort) -> Result<Vec<f64>> {
    let directory = tempfile::tempdir()?;
    let count = cases.len();
    let mut objects = Vec::new();
    for (start, batch) in (0..).step_by(CASES_PER_FILE).zip(cases.chunks(CASES_PER_FILE)) {
        eprintln!("compiling: {start} of {count} operations");
        let function = |(index, case): (usize, &Case)| {
            case.in_loop(&format!("loop{index}"), host.set, COPIES, true)
        };
        let object = directory.path().join(format!("{start}.o"));
        let flags = ["-mcpu=native", "-relocation-model=pic", "-filetype=obj", "-align-loops=64"];
        let llc = tools.tool("llc").args(flags).args(["-mtriple", &host.triple, "-o"]).arg(&object);
        llc.stdin((start..).zip(batch).map(function).collect::<String>()).run()?;
        objects.push(object);
    }

    let names: Vec<_> = (0..count).map(|index| format!("loop{index}")).collect();
    let (driver, names) = (include_str!("timing.c"), names.join(", "));
    let (source, program) = (directory.path().join("timing.c"), directory.path().join("timing"));
    let list = format!(
        "Loop {names};\nLoop *const loops[] = {{{names}}};\nconst int loop_count = {count};\n"
    );
    fs::write(&source, format!("{driver}{list}"))?;
    let clang = tools.tool("clang").args(["-O2", "-std=gnu23", "-o"]).args([&program, &source]);
    clang.args(objects).arg("-lm").run()?;

    let mut run = Command::new(&program);
    let output = run.arg(effort.rounds.to_string()).stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("cannot run {}", program.display()))?;
    ensure!(output.status.success(), "the timing program failed: {}", output.status);
    let cycles = |line: &str| Ok(line.parse::<f64>()? / f64::from(COPIES));
    str::from_utf8(&output.stdout)?.lines().map(cycles).collect()
}
