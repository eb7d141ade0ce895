//! The table of times and ratios.

use std::iter::once;

use crate::measure::Outcome;
use crate::options::Suite;
use crate::toolchain::Compile;
use crate::variant::Variant::{self, Gcc, Plugin, Simd, Stock};

/// A column: its title, its value for a job, and how that prints.
struct Column {
    title: &'static str,
    value: fn(&Outcome) -> Option<f64>,
    unit: Unit,
}

#[derive(Clone, Copy, PartialEq)]
enum Unit {
    Time,
    Ratio,
    Share,
}

const COLUMNS: [Column; 10] = [
    Column { title: "stock", value: |job| time(job, Stock), unit: Unit::Time },
    Column { title: "gcc", value: |job| time(job, Gcc), unit: Unit::Time },
    Column { title: "plugin", value: |job| time(job, Plugin), unit: Unit::Time },
    Column { title: "simd", value: |job| time(job, Simd), unit: Unit::Time },
    Column { title: "vs stock", value: |job| over_stock(job, Plugin), unit: Unit::Ratio },
    Column { title: "vs best", value: over_best_rival, unit: Unit::Ratio },
    Column { title: "simd gain", value: |job| over_stock(job, Simd), unit: Unit::Ratio },
    Column { title: "gap closed", value: gap_closed, unit: Unit::Share },
    Column { title: "compile", value: |job| growth(job, |of| of.seconds), unit: Unit::Ratio },
    Column { title: "size", value: |job| growth(job, |of| of.bytes), unit: Unit::Ratio },
];

fn time(job: &Outcome, variant: Variant) -> Option<f64> {
    job.nanoseconds.get(&variant).copied()
}

/// How many times as fast as stock's a build is.
pub fn over_stock(job: &Outcome, variant: Variant) -> Option<f64> {
    Some(time(job, Stock)? / time(job, variant)?)
}

fn over_best_rival(job: &Outcome) -> Option<f64> {
    Some(time(job, Stock)?.min(time(job, Gcc)?) / time(job, Plugin)?)
}

/// How much of the time that hand-written SIMD saves the plugin saves too.
fn gap_closed(job: &Outcome) -> Option<f64> {
    let stock = time(job, Stock)?;
    let gap = stock - time(job, Simd)?;
    (gap > 0.0).then_some((stock - time(job, Plugin)?) / gap)
}

fn growth(job: &Outcome, figure: fn(&Compile) -> f64) -> Option<f64> {
    Some(figure(job.compiles.get(&Plugin)?) / figure(job.compiles.get(&Stock)?))
}

/// The mean for ratios.
pub fn geometric_mean(values: &[f64]) -> f64 {
    (values.iter().map(|value| value.ln()).sum::<f64>() / values.len() as f64).exp()
}

impl Unit {
    fn format(self, value: f64) -> String {
        match self {
            Self::Time if value >= 1e6 => format!("{:.1} ms", value / 1e6),
            Self::Time if value >= 1e3 => format!("{:.2} us", value / 1e3),
            Self::Time => format!("{value:.2} ns"),
            Self::Ratio => format!("{value:.2}x"),
            Self::Share => format!("{}%", (value * 100.0).round() as i64),
        }
    }
}

impl Column {
    /// The title, a cell for each job and the mean; nothing when no job has a value.
    fn cells(&self, jobs: &[Outcome]) -> Option<Vec<String>> {
        let values: Vec<_> = jobs.iter().filter_map(self.value).collect();
        if values.is_empty() {
            return None;
        }
        let mean = (self.unit == Unit::Ratio).then(|| geometric_mean(&values));
        let cells = jobs.iter().map(self.value).chain([mean]);
        let cells =
            cells.map(|value| value.map(|value| self.unit.format(value)).unwrap_or_default());
        Some(once(self.title.to_owned()).chain(cells).collect())
    }
}

/// A row for each job, and one of geometric means.
pub fn table(suite: Suite, jobs: &[Outcome]) -> String {
    let names =
        jobs.iter().map(|job| format!("{}{}", job.name, if job.same_code { " =" } else { "" }));
    let names: Vec<_> =
        once(suite.to_string()).chain(names).chain(["geometric mean".into()]).collect();
    let columns: Vec<_> = COLUMNS.iter().filter_map(|column| column.cells(jobs)).collect();
    let width = |cells: &[String]| cells.iter().map(String::len).max().unwrap_or_default();

    let mut table = String::new();
    for (row, name) in names.iter().enumerate() {
        let mut line = format!("{name:<0$}", width(&names));
        for cells in &columns {
            line += &format!("  {:>1$}", cells[row], width(cells));
        }
        table += line.trim_end();
        table += "\n";
    }
    if jobs.iter().any(|job| job.same_code) {
        table += "= the plugin left this code unchanged\n";
    }
    table
}

#[cfg(test)]
pub mod tests {
    use super::*;

    pub fn job(name: &str, times: &[(Variant, f64)]) -> Outcome {
        Outcome {
            name: name.into(),
            nanoseconds: times.iter().copied().collect(),
            ..Outcome::default()
        }
    }

    #[test]
    fn a_gain_and_an_equal_loss_cancel_in_the_mean() {
        assert!((geometric_mean(&[4.0, 0.25]) - 1.0).abs() < 1e-12);
        assert!((geometric_mean(&[1.0, 3.0, 9.0]) - 3.0).abs() < 1e-12);
    }

    #[test]
    fn the_best_rival_is_the_faster_of_stock_and_gcc() {
        let against = |gcc| over_best_rival(&job("", &[(Stock, 8.0), (Gcc, gcc), (Plugin, 2.0)]));
        assert_eq!(against(4.0), Some(2.0));
        assert_eq!(against(16.0), Some(4.0));
    }

    #[test]
    fn the_gap_is_in_time_and_needs_faster_simd() {
        let closed = |simd| gap_closed(&job("", &[(Stock, 10.0), (Plugin, 8.0), (Simd, simd)]));
        assert_eq!(closed(2.0), Some(0.25));
        assert_eq!(closed(11.0), None);
    }

    #[test]
    fn compile_time_and_size_are_the_plugins_over_stocks() {
        let compiles = [(Stock, 2.0, 400.0), (Plugin, 3.0, 440.0)]
            .map(|(variant, seconds, bytes)| (variant, Compile { seconds, bytes }));
        let table =
            table(Suite::CompileTime, &[Outcome { compiles: compiles.into(), ..job("", &[]) }]);
        assert!(table.contains("compile   size\n") && table.ends_with("1.50x  1.10x\n"), "{table}");
    }

    #[test]
    fn the_table_has_only_columns_with_values() {
        let jobs = [
            job("short", &[(Stock, 8.0), (Plugin, 2.0), (Gcc, 4.0)]),
            Outcome { same_code: true, ..job("long", &[(Stock, 2e8), (Plugin, 2e8)]) },
        ];
        let expected = "\
blocks             stock      gcc    plugin  vs stock  vs best
short            8.00 ns  4.00 ns   2.00 ns     4.00x    2.00x
long =          200.0 ms           200.0 ms     1.00x
geometric mean                                  2.00x    2.00x
= the plugin left this code unchanged
";
        assert_eq!(table(Suite::Blocks, &jobs), expected);
    }
}
