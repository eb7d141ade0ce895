//! Runs built jobs. Kernel programs and codec drivers speak one protocol: `PROGRAM JOB [SAMPLES]`
//! prints its best time in nanoseconds and a checksum of its output.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::process::Command;
use std::str::FromStr;

use anyhow::{Context, Error, Result, bail, ensure};

use crate::cache::Key;
use crate::options::{Options, Suite};
use crate::toolchain::Compile;
use crate::variant::Variant;
use crate::{command, progress};

/// One row of the table, ready to run.
pub struct Job {
    /// What the row is called, and what its programs are asked to run.
    pub name: String,
    /// Always has the stock and the plugin variants.
    pub builds: Vec<Build>,
}

/// A job's program in one variant.
#[derive(Clone)]
pub struct Build {
    /// How it was built.
    pub variant: Variant,
    /// The executable.
    pub program: PathBuf,
    /// The compile of the code under test.
    pub compile: Compile,
}

/// What one run printed.
#[derive(Debug, PartialEq)]
pub struct Sample {
    nanoseconds: f64,
    checksum: u64,
}

impl FromStr for Sample {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let [time, checksum] = text.split_whitespace().collect::<Vec<_>>()[..] else {
            bail!("expected a time and a checksum, got {text:?}");
        };
        let nanoseconds: f64 = time.parse()?;
        ensure!(nanoseconds.is_finite() && nanoseconds > 0.0, "{time} is not a time");
        Ok(Self { nanoseconds, checksum: u64::from_str_radix(checksum, 16)? })
    }
}

/// All that is known of a job after its runs.
#[derive(Default)]
pub struct Outcome {
    /// The job's name.
    pub name: String,
    /// The best time of each variant.
    pub nanoseconds: BTreeMap<Variant, f64>,
    /// The compile of each variant.
    pub compiles: BTreeMap<Variant, Compile>,
    /// The plugin's program is stock's, byte for byte, so any difference in time is noise.
    pub same_code: bool,
    /// Every checksum that each variant gave.
    pub checksums: BTreeMap<Variant, BTreeSet<u64>>,
}

impl Outcome {
    fn new(job: &Job) -> Result<Self> {
        let code = |variant| {
            Key::of_files(
                job.builds
                    .iter()
                    .filter(|build| build.variant == variant)
                    .map(|build| &build.program),
            )
        };
        Ok(Self {
            name: job.name.clone(),
            compiles: job.builds.iter().map(|build| (build.variant, build.compile)).collect(),
            same_code: code(Variant::Stock)? == code(Variant::Plugin)?,
            ..Self::default()
        })
    }

    fn record(&mut self, variant: Variant, sample: Sample) {
        let best = self.nanoseconds.entry(variant).or_insert(f64::INFINITY);
        *best = best.min(sample.nanoseconds);
        self.checksums.entry(variant).or_default().insert(sample.checksum);
    }

    /// A sentence for each variant whose output is not stock's, in every round.
    pub fn mismatches(&self) -> Vec<String> {
        let reference = &self.checksums[&Variant::Stock];
        let mismatch = |(variant, checksums): (_, &BTreeSet<_>)| {
            if checksums.len() > 1 {
                Some(format!("{}: the {variant} build's output changes from run to run", self.name))
            } else if !checksums.is_subset(reference) {
                Some(format!("{}: the {variant} build's output is not stock's", self.name))
            } else {
                None
            }
        };
        self.checksums.iter().filter_map(mismatch).collect()
    }
}

/// Runs every build once a round, so that a slow spell of the machine hits all variants alike.
pub fn run(suite: Suite, jobs: &[Job], options: &Options) -> Result<Vec<Outcome>> {
    let (rounds, samples) =
        if options.check { (1, Some("1")) } else { (options.rounds.get(), None) };
    let mut outcomes = jobs.iter().map(Outcome::new).collect::<Result<Vec<_>>>()?;
    for round in 1..=rounds {
        progress::show(format_args!("running {suite}, round {round} of {rounds}"));
        for (job, outcome) in jobs.iter().zip(&mut outcomes) {
            // A different variant goes first each round.
            for build in job.builds.iter().cycle().skip(round as usize).take(job.builds.len()) {
                let sample =
                    command::output(Command::new(&build.program).arg(&job.name).args(samples))
                        .and_then(|text| text.parse())
                        .with_context(|| format!("cannot run {} ({})", job.name, build.variant))?;
                outcome.record(build.variant, sample);
            }
        }
    }
    progress::clear();
    Ok(outcomes)
}

#[cfg(test)]
mod tests {
    use super::*;
    use Variant::*;

    fn outcome(runs: &[(Variant, &str)]) -> Outcome {
        let mut outcome = Outcome { name: "idct8".into(), ..Outcome::default() };
        for (variant, text) in runs {
            outcome.record(*variant, text.parse().unwrap());
        }
        outcome
    }

    #[test]
    fn parses_a_time_and_a_checksum() {
        let sample: Sample = "12.5 ffffffffffffffff\n".parse().unwrap();
        assert_eq!(sample, Sample { nanoseconds: 12.5, checksum: u64::MAX });
        for bad in ["", "12.5", "12.5 ff 1", "fast ff", "12.5 xyz", "0 ff", "-1 ff", "inf ff"] {
            assert!(bad.parse::<Sample>().is_err(), "{bad:?} was accepted");
        }
    }

    #[test]
    fn keeps_the_best_time() {
        let outcome = outcome(&[(Stock, "9 a"), (Stock, "7 a"), (Stock, "8 a"), (Plugin, "3 a")]);
        assert_eq!(outcome.nanoseconds, BTreeMap::from([(Stock, 7.0), (Plugin, 3.0)]));
        assert!(outcome.mismatches().is_empty());
    }

    #[test]
    fn names_the_variant_that_differs() {
        let outcome = outcome(&[(Stock, "9 a"), (Gcc, "9 a"), (Plugin, "3 b")]);
        assert_eq!(outcome.mismatches(), ["idct8: the plugin build's output is not stock's"]);
    }

    #[test]
    fn one_bad_round_is_a_mismatch() {
        let outcome = outcome(&[(Stock, "9 a"), (Plugin, "3 a"), (Plugin, "4 b"), (Plugin, "3 a")]);
        assert_eq!(
            outcome.mismatches(),
            ["idct8: the plugin build's output changes from run to run"]
        );
    }
}
