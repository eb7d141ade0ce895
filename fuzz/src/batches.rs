//! Tests generated kernels many to a file, and narrows a failure down to one small kernel.

use std::mem::discriminant;
use std::slice;

use anyhow::Result;

use crate::campaign::{Campaign, PASSED};
use crate::generate::{self, Kernel};
use crate::reduce::reduce;
use crate::tally::Tally;
use crate::trial::{Compiler, Finding, Trial};

/// How many kernels share a file, and so the cost of starting the tools.
const BATCH: u64 = 20;

/// Gives the first fault among some kernels.
pub trait Test: Fn(&[Kernel], Compiler, &mut Tally) -> Result<Option<Finding>> {}
impl<T: Fn(&[Kernel], Compiler, &mut Tally) -> Result<Option<Finding>>> Test for T {}

/// A trial with the kernels in `case.c`.
pub fn trial_of(kernels: &[Kernel]) -> Result<Trial> {
    let trial = Trial::new()?;
    trial.write("kernel.h", include_str!("../runtime/kernel.h"))?;
    trial.write("case.c", generate::source(kernels))?;
    Ok(trial)
}

/// Tests the kernels of the campaign's seeds. `plan` gives the name of a batch's target, and its test.
pub fn run<T: Test>(
    campaign: &Campaign,
    plan: impl Fn(u64) -> (String, T) + Sync,
) -> Result<Tally> {
    let seeds = campaign.seeds(None);
    campaign.run(seeds.start / BATCH..seeds.end.div_ceil(BATCH), |batch, tally| {
        let (target, test) = plan(batch);
        let kernels: Vec<_> = (batch * BATCH..(batch + 1) * BATCH)
            .filter(|seed| seeds.contains(seed))
            .map(Kernel::new)
            .collect();
        let mut together = Tally::default();
        let Some(finding) = test(&kernels, Compiler::Plugin, &mut together)? else {
            together.add(PASSED, kernels.len());
            tally.merge(together);
            return Ok(());
        };
        for kernel in &kernels {
            if !campaign.has_enough(tally) {
                test_alone(
                    campaign,
                    &format!("kernel-{}-{target}", kernel.seed),
                    kernel,
                    &test,
                    tally,
                )?;
            }
        }
        if tally.count(PASSED) == kernels.len() as u64 {
            campaign.report(&format!("batch-{batch}-{target}"), &finding, tally)?;
        }
        Ok(())
    })
}

fn test_alone(
    campaign: &Campaign,
    name: &str,
    kernel: &Kernel,
    test: &impl Test,
    tally: &mut Tally,
) -> Result<()> {
    let test = |kernel: &Kernel, compiler, tally: &mut Tally| {
        test(slice::from_ref(kernel), compiler, tally)
    };
    let Some(mut finding) =
        campaign.judge(name, tally, |compiler, tally| test(kernel, compiler, tally))?
    else {
        return Ok(());
    };
    eprintln!("reducing {name}");
    reduce(kernel.clone(), campaign.options.reduce, |candidate| {
        let ignored = &mut Tally::default();
        let found = test(candidate, Compiler::Plugin, ignored)?;
        match found.filter(|found| discriminant(&found.fault) == discriminant(&finding.fault)) {
            Some(found) if test(candidate, Compiler::Stock, ignored)?.is_none() => finding = found,
            _ => return Ok(false),
        }
        Ok(true)
    })?;
    campaign.report(name, &finding, tally)
}
