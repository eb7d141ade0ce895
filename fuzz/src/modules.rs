//! Puts LLVM IR through the plugin with the verifier on: at `-O3`, and with each pass alone.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use regex_lite::Regex;

use crate::campaign::{Campaign, in_turn};
use crate::tally::Tally;
use crate::trial::{Compiler, Trial};

/// Tests the llvm-stress modules of the campaign's seeds.
pub fn stress(campaign: &Campaign) -> Result<Tally> {
    let targets = campaign.targets(|_| true)?;
    campaign.run(campaign.seeds(None), |seed, tally| {
        let (target, size) = (in_turn(&targets, seed), in_turn(&[30, 100, 300, 600, 1000], seed));
        let generate = campaign.tools.command("llvm-stress", &format!("-seed={seed} -size={size}"));
        let module = Trial::new()?.must(generate)?;
        let flags = format!("-mtriple={} -mcpu={}", target.machine().triple, target.machine().cpu);
        test(campaign, &format!("stress-{seed}-{target}"), module.as_bytes(), &flags, tally)
    })
}

/// Tests the `.ll` files below a directory. A file's seed is its place in alphabetical order.
pub fn corpus(campaign: &Campaign, directory: &Path) -> Result<Tally> {
    let root =
        glob::Pattern::escape(directory.to_str().context("the directory's name is not UTF-8")?);
    let files = glob::glob(&format!("{root}/**/*.ll"))?.collect::<Result<Vec<_>, _>>()?;
    ensure!(!files.is_empty(), "no .ll files below {}", directory.display());
    campaign.run(campaign.seeds(Some(files.len())), |seed, tally| {
        let file = &files[seed as usize];
        let module = fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
        let name = format!("corpus-{seed}-{}", file.file_stem().unwrap_or_default().display());
        test(campaign, &name, &module, &target_flags(&String::from_utf8_lossy(&module)), tally)
    })
}

/// The target that a lit test's first `RUN` line names.
fn target_flags(module: &str) -> String {
    let run = module.lines().find(|line| line.contains("RUN:")).unwrap_or_default();
    let flag = Regex::new(r"-(mtriple|mcpu|mattr)[= ]([\w+.,-]+)").expect("the pattern is valid");
    flag.captures_iter(run).map(|found| format!(" -{}={}", &found[1], &found[2])).collect()
}

fn test(
    campaign: &Campaign,
    name: &str,
    module: &[u8],
    flags: &str,
    tally: &mut Tally,
) -> Result<()> {
    campaign.check(name, tally, |compiler, tally| {
        let mut trial = Trial::new()?;
        trial.write("case.ll", module)?;
        let alone =
            campaign.passes.iter().map(String::as_str).filter(|_| compiler == Compiler::Plugin);
        for pipeline in ["default<O3>"].into_iter().chain(alone) {
            let opt = campaign
                .tools
                .subject_opt(compiler, &format!("{flags} -passes={pipeline} case.ll"));
            if let Some(fault) = trial.compile(opt, tally)? {
                return Ok(trial.found(Some(fault)));
            }
        }
        Ok(None)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_target_comes_from_the_first_run_line() {
        let module = "; RUN: opt -mtriple thumbv8.1m.main --mattr=+mve,-fp -S | FileCheck\n; RUN: opt -mcpu=z13";
        assert_eq!(target_flags(module), " -mtriple=thumbv8.1m.main -mattr=+mve,-fp");
        assert_eq!(target_flags("define void @f()"), "");
    }
}
