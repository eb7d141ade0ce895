//! The loop that all modes share: which seeds to test, on how many threads, and when to stop.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Mutex;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use rayon::prelude::*;

use crate::options::Options;
use crate::tally::Tally;
use crate::target::Target;
use crate::trial::{Compiler, Finding, Tools};

const DEFAULT_COUNT: u32 = 200;
const PROGRESS_SECONDS: u64 = 10;

/// The event that counts inputs without a fault of the plugin.
pub const PASSED: &str = "inputs passed";

/// One run of the fuzzer.
pub struct Campaign {
    /// The command line.
    pub options: Options,
    /// The compilers.
    pub tools: Tools,
    /// The names of the plugin's passes.
    pub passes: BTreeSet<String>,
}

impl Campaign {
    /// Checks the options and finds the tools.
    pub fn new(options: Options) -> Result<Self> {
        let tools = Tools::new(&options)?;
        Ok(Self { passes: tools.pass_names()?, tools, options })
    }

    /// The targets that were asked for, or else all that `usable` allows.
    pub fn targets(&self, usable: impl Fn(Target) -> bool) -> Result<Vec<Target>> {
        let mut targets = self.options.targets.clone();
        for &target in &targets {
            ensure!(usable(target), "this machine cannot run these programs for {target}");
        }
        if targets.is_empty() {
            targets.extend(Target::value_variants().iter().filter(|&&target| usable(target)));
        }
        ensure!(!targets.is_empty(), "this machine cannot run these programs for any target");
        let names: Vec<_> = targets.iter().map(Target::to_string).collect();
        eprintln!("targets: {}", names.join(" "));
        Ok(targets)
    }

    /// The seeds that were asked for. `available` is how many inputs there are, if not endless.
    pub fn seeds(&self, available: Option<usize>) -> Range<u64> {
        let unlimited = available.is_some() || self.options.seconds.is_some();
        let count = self.options.count.unwrap_or(if unlimited { u32::MAX } else { DEFAULT_COUNT });
        let start = u64::from(self.options.seed);
        start..(start + u64::from(count)).min(available.map_or(u64::MAX, |count| count as u64))
    }

    /// Tests the inputs in parallel, until time is up or enough have failed.
    pub fn run<T: Send>(
        &self,
        inputs: impl Iterator<Item = T> + Send,
        test: impl Fn(T, &mut Tally) -> Result<()> + Sync,
    ) -> Result<Tally> {
        let start = Instant::now();
        let shared = Mutex::new((Tally::default(), 0));
        let lock = || shared.lock().expect("no test panics");
        let goes_on = || {
            self.options.seconds.is_none_or(|limit| start.elapsed().as_secs() < limit)
                && !self.has_enough(&lock().0)
        };
        let threads = self.options.jobs.map_or(0, usize::from);
        rayon::ThreadPoolBuilder::new().num_threads(threads).build()?.install(|| {
            inputs.take_while(|_| goes_on()).par_bridge().try_for_each(|input| -> Result<()> {
                let mut tally = Tally::default();
                test(input, &mut tally)?;
                let (total, reported) = &mut *lock();
                total.merge(tally);
                let seconds = start.elapsed().as_secs();
                if seconds >= *reported + PROGRESS_SECONDS {
                    *reported = seconds;
                    eprintln!(
                        "{seconds}s: {} passed, {} failed",
                        total.count(PASSED),
                        total.failures.len()
                    );
                }
                Ok(())
            })
        })?;
        Ok(std::mem::take(&mut lock().0))
    }

    /// Whether there are as many failures as were asked for.
    pub fn has_enough(&self, tally: &Tally) -> bool {
        tally.failures.len() >= self.options.max_failures.get()
    }

    /// Tests an input with the plugin, and gives a fault that stock does not share.
    pub fn judge(
        &self,
        name: &str,
        tally: &mut Tally,
        test: impl Fn(Compiler, &mut Tally) -> Result<Option<Finding>>,
    ) -> Result<Option<Finding>> {
        let Some(finding) = test(Compiler::Plugin, tally)? else {
            tally.add(PASSED, 1);
            return Ok(None);
        };
        let Some(stock) = test(Compiler::Stock, &mut Tally::default())? else {
            return Ok(Some(finding));
        };
        tally.add("inputs that fail without the plugin too", 1);
        stock.keep(&self.options.out.join("stock").join(name))?;
        Ok(None)
    }

    /// Keeps a fault of the plugin, and says where.
    pub fn report(&self, name: &str, finding: &Finding, tally: &mut Tally) -> Result<()> {
        let folder = self.options.out.join(name);
        finding.keep(&folder)?;
        let fault = finding.fault.to_string();
        let summary: Vec<_> = fault.lines().filter(|line| !line.is_empty()).take(3).collect();
        let line = format!("{}: {}", folder.display(), summary.join("\n  "));
        eprintln!("{line}");
        tally.failures.push(line);
        Ok(())
    }

    /// Judges an input, and reports it as it is.
    pub fn check(
        &self,
        name: &str,
        tally: &mut Tally,
        test: impl Fn(Compiler, &mut Tally) -> Result<Option<Finding>>,
    ) -> Result<()> {
        self.judge(name, tally, test)?.map_or(Ok(()), |finding| self.report(name, &finding, tally))
    }
}

/// The option whose turn it is.
pub fn in_turn<T: Copy>(options: &[T], turn: u64) -> T {
    options[(turn % options.len() as u64) as usize]
}
