//! Runs Csmith's programs against their `-O0` builds. They need a C library, so only on the host.

use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::campaign::{Campaign, in_turn};
use crate::tally::Tally;
use crate::trial::{Fault, Trial, words};

/// Many programs never end. The optimized build gets longer, so that a busy machine is no fault.
const REFERENCE_SECONDS: u32 = 1;
const SUBJECT_SECONDS: u32 = 20;

/// Tests the programs of the campaign's seeds.
pub fn run(campaign: &Campaign, include: &Path) -> Result<Tally> {
    let tools = &campaign.tools;
    let targets =
        campaign.targets(|target| target.runs_here() && target.machine().emulator.is_empty())?;
    let include = format!("-I{}", std::path::absolute(include)?.display());
    campaign.run(campaign.seeds(None), |seed, tally| {
        let (target, level) = (in_turn(&targets, seed / 2), in_turn(&["-O3", "-O2"], seed));
        let flags = format!("{} case.c -o case", target.clang_flags());
        let with_headers = |command| [command, vec![include.clone()]].concat();
        let mut reference = Trial::new()?;
        // Packed structs give unaligned pointers, which are undefined.
        reference
            .must(words(&format!("csmith --seed {seed} --no-packed-struct --output case.c")))?;
        reference.must(with_headers(tools.clang(&format!("{flags} -O0"))))?;
        let expected = reference.run(REFERENCE_SECONDS, words("./case"))?;
        if !expected.status.success() {
            tally.add("programs skipped as too slow at -O0", 1);
            return Ok(());
        }
        campaign.check(&format!("csmith-{seed}-{target}"), tally, |compiler, tally| {
            let mut trial = Trial::new()?;
            fs::copy(reference.path("case.c"), trial.path("case.c"))?;
            let compile = tools.subject_clang(compiler, &format!("{flags} {level}"));
            if let Some(fault) = trial.compile(with_headers(compile), tally)? {
                return Ok(trial.found(Some(fault)));
            }
            let ran = trial.run(SUBJECT_SECONDS, words("./case"))?;
            let detail =
                format!("expected {:?}, got {:?} ({})", expected.output, ran.output, ran.ending());
            let differs = !ran.status.success() || ran.output != expected.output;
            Ok(trial.found(differs.then_some(Fault::Run(detail))))
        })
    })
}
