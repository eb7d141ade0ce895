//! Runs generated kernels against their `-O0` builds. `runtime/runtime.c` does the comparing.

use std::collections::HashMap;
use std::fs;

use anyhow::Result;

use crate::batches::{self, trial_of};
use crate::campaign::{Campaign, in_turn};
use crate::generate::Kernel;
use crate::tally::Tally;
use crate::target::Target;
use crate::trial::{Compiler, Fault, Finding, Tools, words};

const RUN_SECONDS: u32 = 60;
/// clang's default contraction fuses the same operations at every level.
const LEVELS: [&str; 4] = ["-O3 -ffp-contract=off", "-O2", "-O3", "-O2 -ffp-contract=off"];

const RUNTIME: [(&str, &str); 4] = [
    ("data.h", include_str!("../runtime/data.h")),
    ("runtime.c", include_str!("../runtime/runtime.c")),
    ("system.c", include_str!("../runtime/system.c")),
    ("system.h", include_str!("../runtime/system.h")),
];

/// The reference reports every undefined operation and every access to the runtime.
const REFERENCE_FLAGS: &str = "-O0 -DREFERENCE -fsanitize-minimal-runtime -fno-sanitize-recover=all \
    -fsanitize=signed-integer-overflow,integer-divide-by-zero,shift,array-bounds \
    -fsanitize=float-cast-overflow,pointer-overflow,builtin \
    -fsanitize-coverage=func,trace-loads,trace-stores";

/// The event that counts calls whose outcomes were compared.
pub const COMPARED: &str = "calls compared";

/// Builds and runs kernels for one target.
pub struct Rig<'a> {
    tools: &'a Tools,
    target: Target,
    runtime: Vec<u8>,
}

impl<'a> Rig<'a> {
    /// Compiles the runtime.
    pub fn new(tools: &'a Tools, target: Target) -> Result<Self> {
        let mut trial = trial_of(&[])?;
        RUNTIME.iter().try_for_each(|(name, text)| trial.write(name, text))?;
        let flags = "-O2 -fno-pic -ffreestanding -fno-strict-aliasing -c runtime.c system.c";
        trial.must(tools.clang(&format!("{} {flags}", target.clang_flags())))?;
        trial.must(tools.command("ld.lld", "--relocatable runtime.o system.o -o both.o"))?;
        Ok(Self { tools, target, runtime: fs::read(trial.path("both.o"))? })
    }

    /// The first fault among the kernels.
    pub fn test(
        &self,
        kernels: &[Kernel],
        level: &str,
        compiler: Compiler,
        tally: &mut Tally,
    ) -> Result<Option<Finding>> {
        let (tools, target, mut trial) = (self.tools, self.target, trial_of(kernels)?);
        trial.write("runtime.o", &self.runtime)?;
        let common = format!("{} {level} -fno-pic -c case.c", target.clang_flags());
        trial.must(tools.clang(&format!("{common} {REFERENCE_FLAGS} -o reference.o")))?;
        let subject = tools.subject_clang(compiler, &format!("{common} -o subject.o"));
        // A compile that fails leaves no remarks.
        let fault = match trial.compile(subject, tally)? {
            None => tools.unwanted_remark(&trial)?,
            crash => crash,
        };
        if fault.is_some() {
            return Ok(trial.found(fault));
        }
        trial.must(tools.command("ld.lld", "runtime.o reference.o subject.o -o case"))?;

        let mut next = 0;
        while next < kernels.len() {
            let ran = trial
                .run(RUN_SECONDS, words(&format!("{} ./case {next}", target.machine().emulator)))?;
            let mut parts = ran.output.split("end\n").collect::<Vec<_>>();
            let last = parts.pop().unwrap_or_default();
            for calls in parts {
                let compared = calls.matches("same").count();
                tally.add(COMPARED, compared);
                tally.add(
                    "calls dropped as undefined or too long",
                    kernels[next].calls.len() - compared,
                );
                tally.add("kernels with every call dropped", usize::from(compared == 0));
                next += 1;
            }
            // qemu 7.2 aborts on RISC-V's vector conversions that round towards zero.
            if ran.errors.contains("Assertion") {
                tally.add("kernels that abort the emulator", 1);
                next += 1;
            } else if next < kernels.len() {
                let last_call = &last[last.rfind("call ").unwrap_or_default()..];
                let fault = Fault::Run(format!("{} ({})", last_call.trim(), ran.ending()));
                return Ok(trial.found(Some(fault)));
            }
        }
        Ok(None)
    }
}

/// Tests the kernels of the campaign's seeds. A seed decides its target and level too.
pub fn run(campaign: &Campaign) -> Result<Tally> {
    let targets = campaign.targets(Target::runs_here)?;
    let rig = |&target| Ok((target, Rig::new(&campaign.tools, target)?));
    let rigs: HashMap<_, _> = targets.iter().map(rig).collect::<Result<_>>()?;
    batches::run(campaign, |batch| {
        let rig = &rigs[&in_turn(&targets, batch)];
        let level = in_turn(&LEVELS, batch / targets.len() as u64);
        (rig.target.to_string(), move |kernels: &[Kernel], compiler, tally: &mut Tally| {
            rig.test(kernels, level, compiler, tally)
        })
    })
}
