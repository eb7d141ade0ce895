//! `rvtti costs`: what `print<cost-model>` says with and without the plugin, against the clock.

use crate::case::{self, Case, Selection};
use crate::timing::{self, Effort};
use crate::tools::{Host, Tools};
use crate::{output, plot, toolchain};
use anyhow::{Context, Result, ensure};
use rvtti_model::CYCLES_PER_UNIT;
use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;

/// An operation this quick is no instruction at all, and a ratio to its time would mean nothing.
const FREE_CYCLES: f64 = 0.12;

#[derive(clap::Args)]
pub struct Options {
    /// The plugin's profile: auto, model, stock, or a file
    #[arg(long, env = "RVTTI_PROFILE", default_value = "auto")]
    profile: OsString,

    /// The plugin [default: the one installed with this command for that LLVM]
    #[arg(long, env = "RVTTI_PLUGIN", value_name = "FILE")]
    plugin: Option<PathBuf>,

    /// Also draw a scatter plot, as SVG
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,

    /// Take the operations that calibration times, instead of random ones that it does not
    #[arg(long)]
    catalog: bool,

    /// How many random operations to draw
    #[arg(long, default_value_t = 600, conflicts_with = "catalog",
          value_parser = clap::value_parser!(u16).range(1..=10_000))]
    count: u16,

    /// The seed for drawing them
    #[arg(long, default_value_t = 1, conflicts_with = "catalog")]
    seed: u64,

    #[command(flatten)]
    selection: Selection,

    #[command(flatten)]
    effort: Effort,
}

/// How well some costs fit the measurements, after the one scale that suits them best.
pub struct Fit {
    pub name: &'static str,
    /// Measured and scaled cycles.
    pub points: Vec<(f64, f64)>,
}

impl Fit {
    fn new(name: &'static str, measured: &[f64], costs: &[f64]) -> Self {
        // A cost of 0 for something that takes time is counted as half a unit.
        let pairs = measured
            .iter()
            .zip(costs)
            .map(|(&time, &cost)| (time, cost.max(CYCLES_PER_UNIT / 2.0)));
        let pairs: Vec<_> = pairs.filter(|(time, _)| *time > FREE_CYCLES).collect();
        let scale = median(pairs.iter().map(|(time, cost)| time / cost));
        Self { name, points: pairs.into_iter().map(|(time, cost)| (time, cost * scale)).collect() }
    }

    /// The median error, the geometric mean error, and the share that is off by over 2×, in percent.
    fn errors(&self) -> [f64; 3] {
        let factors = self.points.iter().map(|(time, cost)| (time / cost).max(cost / time));
        let far = factors.clone().filter(|factor| *factor > 2.0).count();
        let count = self.points.len() as f64;
        let mean = (factors.clone().map(f64::ln).sum::<f64>() / count).exp();
        [median(factors) - 1.0, mean - 1.0, far as f64 / count].map(|share| share * 100.0)
    }
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(f64::NAN)
}

pub fn run(tools: &Tools, options: &Options) -> Result<()> {
    let host = tools.host()?;
    options.plot.as_deref().map_or(Ok(()), output::check)?;
    let plugin = options.plugin.clone().map_or_else(|| toolchain::find_plugin(tools.major), Ok)?;
    let plugin = std::path::absolute(plugin)?;
    ensure!(plugin.is_file(), "no plugin at {}; build it, or give --plugin", plugin.display());

    let cases = options.selection.apply(match options.catalog {
        true => case::listed(host.set),
        false => case::held_out(host.set, options.count.into(), options.seed),
    })?;
    let stock = printed_costs(tools.tool("opt"), &host, &cases)?;
    let with_plugin = tools.tool("opt").arg("-load-pass-plugin").arg(&plugin);
    let ours = printed_costs(with_plugin.env("RVTTI_PROFILE", &options.profile), &host, &cases)?;
    let measured = timing::measure(tools, &host, &cases, &options.effort)?;

    let mut report = format!("{:46} {:>8} {:>8} {:>8}\n", "cycles", "stock", "rvtti", "measured");
    for (index, case) in cases.iter().enumerate() {
        let (name, [stock, ours, time]) =
            (case.operation.to_string(), [&stock, &ours, &measured].map(|all| all[index]));
        let mask = if case.mask.is_empty() { String::new() } else { format!("  {:?}", case.mask) };
        report += &format!("{name:46} {stock:8.2} {ours:8.2} {time:8.2}{mask}\n");
    }
    let fits = [Fit::new("stock", &measured, &stock), Fit::new("rvtti", &measured, &ours)];
    let timed = fits[0].points.len();
    report += &format!("\n{timed} operations take time on {}. After one common scale:\n", host.cpu);
    for fit in fits.iter().filter(|_| timed > 0) {
        let [median, mean, far] = fit.errors();
        report += &format!(
            "{}: median error {median:.1}%, mean {mean:.1}%, {far:.1}% off by over 2x\n",
            fit.name
        );
    }
    if let Some(path) = &options.plot {
        output::write(path, &plot::scatter(&host.cpu, &fits)?)?;
    }
    Ok(std::io::stdout().write_all(report.as_bytes())?)
}

/// Each case's throughput cost, in cycles.
fn printed_costs(opt: xshell::Cmd, host: &Host, cases: &[Case]) -> Result<Vec<f64>> {
    let ir: String =
        cases.iter().enumerate().map(|(index, case)| case.alone(&format!("f{index}"))).collect();
    let flags = ["-mcpu=native", "-passes=print<cost-model>", "-disable-output", "-mtriple"];
    let output = opt.args(flags).arg(&host.triple).stdin(ir).ignore_status().output()?;
    let printed = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "opt failed: {}", printed.trim());
    let cost = |line: &str| {
        let units = line.split(' ').find_map(|word| word.parse::<f64>().ok());
        Ok(units.with_context(|| format!("no cost in `{line}`"))? * CYCLES_PER_UNIT)
    };
    let costs = printed.lines().filter(|line| line.contains(" %result = ")).map(cost);
    let costs = costs.collect::<Result<Vec<_>>>()?;
    ensure!(costs.len() == cases.len(), "opt's output has an unknown form");
    Ok(costs)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn errors_ignore_the_scale_and_free_operations() {
        let fit = Fit::new("", &[1.0, 2.0, 4.0, 1.0, 0.01], &[3.0, 6.0, 12.0, 9.0, 5.0]);
        assert_eq!(fit.errors().map(f64::round), [0.0, 32.0, 25.0]);
    }
}
