//! Compiles generated kernels in ways whose results are not run: with instrumentation, for size,
//! and for targets that the plugin knows nothing of. The code must not depend on `-g` or on chance.

use std::fs;

use anyhow::Result;

use crate::batches::{self, trial_of};
use crate::campaign::{Campaign, in_turn};
use crate::generate::Kernel;
use crate::tally::Tally;
use crate::trial::{Compiler, Fault, Finding, Tools};

/// For the usual targets. Seven of them, so that each meets each of eight targets.
const FLAGS: [&str; 7] = [
    "-O3",
    "-O2 -fsanitize=address,undefined",
    "-O3 -ffast-math",
    "-O2 -fprofile-generate -fstack-protector-all",
    "-Os",
    "-O3 -fwrapv -fno-strict-aliasing -fno-unroll-loops",
    "-O2 -mno-implicit-float -ffp-model=strict",
];

/// A triple, and its flags.
const OTHER_TARGETS: [(&str, &str); 11] = [
    ("wasm32", "-msimd128"),
    ("nvptx64-nvidia-cuda", "-march=sm_50"),
    ("amdgcn-amd-amdhsa", "-mcpu=gfx900 -nogpulib"),
    ("i686-linux-gnu", "-march=pentium4"),
    ("x86_64-pc-windows-msvc", "-march=x86-64-v2"),
    ("arm64-apple-macos", ""),
    ("thumbv8.1m.main-none-eabihf", "-mcpu=cortex-m55"),
    ("riscv32-none-elf", "-march=rv32imac"),
    ("powerpc64le-linux-gnu", "-mcpu=pwr9"),
    ("s390x-linux-gnu", "-march=z15"),
    ("loongarch64-linux-gnu", "-mlasx"),
];

/// Compiles the kernels of the campaign's seeds. Unless targets are named, every third batch is for
/// one of the others.
pub fn run(campaign: &Campaign) -> Result<Tally> {
    let targets = campaign.targets(|_| true)?;
    batches::run(campaign, |batch| {
        let is_other = batch % 3 == 2 && campaign.options.targets.is_empty();
        let (name, flags) = if is_other {
            let (triple, flags) = in_turn(&OTHER_TARGETS, batch / 3);
            (triple.to_owned(), format!("--target={triple} {flags} -O3"))
        } else {
            let target = in_turn(&targets, batch);
            (target.to_string(), format!("{} {}", target.clang_flags(), in_turn(&FLAGS, batch)))
        };
        let test = if is_other { compile_once } else { compile_twice };
        (name, move |kernels: &[Kernel], compiler, tally: &mut Tally| {
            test(&campaign.tools, &flags, kernels, compiler, tally)
        })
    })
}

fn compile_once(
    tools: &Tools,
    flags: &str,
    kernels: &[Kernel],
    compiler: Compiler,
    tally: &mut Tally,
) -> Result<Option<Finding>> {
    let mut trial = trial_of(kernels)?;
    let fault =
        trial.compile(tools.subject_clang(compiler, &format!("{flags} -S case.c")), tally)?;
    Ok(trial.found(fault))
}

fn compile_twice(
    tools: &Tools,
    flags: &str,
    kernels: &[Kernel],
    compiler: Compiler,
    tally: &mut Tally,
) -> Result<Option<Finding>> {
    let mut trial = trial_of(kernels)?;
    for (debug, tally) in [("g0", tally), ("g", &mut Tally::default())] {
        let compile =
            tools.subject_clang(compiler, &format!("{flags} -{debug} -c case.c -o {debug}.o"));
        if let Some(fault) = trial.compile(compile, tally)? {
            return Ok(trial.found(Some(fault)));
        }
        trial.must(
            tools.command("llvm-objcopy", &format!("-O binary -j .text {debug}.o {debug}.code")),
        )?;
    }
    let differs = fs::read(trial.path("g0.code"))? != fs::read(trial.path("g.code"))?;
    Ok(trial
        .found(differs.then(|| Fault::Compile("a second one, with -g, gave other code".into()))))
}
