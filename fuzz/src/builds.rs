//! Compiles generated kernels in ways whose results are not run: with instrumentation, for size,
//! and for targets that the plugin knows nothing of. The code must not depend on `-g` or on chance.

use std::fs;

use anyhow::Result;

use crate::batches::{self, trial_of};
use crate::campaign::{Campaign, in_turn};
use crate::generate::Kernel;
use crate::tally::Tally;
use crate::trial::{Fault, Tools, Trial};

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
        (name, move |kernels: &[Kernel], compiler, tally: &mut Tally| {
            let mut trial = trial_of(kernels)?;
            let mut compile = |flags: String, tally: &mut Tally| {
                trial.compile(campaign.tools.subject_clang(compiler, &flags), tally)
            };
            let fault = if is_other {
                compile(format!("{flags} -S case.c"), tally)?
            } else {
                let plain = compile(format!("{flags} -c case.c -o plain.o"), tally)?;
                let debug =
                    compile(format!("{flags} -g -c case.c -o debug.o"), &mut Tally::default())?;
                plain.or(debug).map_or_else(
                    || compare_code(&campaign.tools, &mut trial),
                    |fault| Ok(Some(fault)),
                )?
            };
            Ok(trial.found(fault))
        })
    })
}

fn compare_code(tools: &Tools, trial: &mut Trial) -> Result<Option<Fault>> {
    let mut code = |name: &str| -> Result<_> {
        trial
            .must(tools.command("llvm-objcopy", &format!("-O binary -j .text {name}.o {name}")))?;
        Ok(fs::read(trial.path(name))?)
    };
    let differs = code("plain")? != code("debug")?;
    Ok(differs.then(|| Fault::Compile("a second one, with -g, gave other code".into())))
}
