//! Estimates speed on CPUs that are not at hand. Each kernel runs under qemu, which checks its output
//! and logs the instructions of one call, and llvm-mca counts the cycles of those.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use rayon::prelude::*;

use crate::options::{Options, Suite};
use crate::toolchain::{Toolchain, source_path};
use crate::variant::Variant;
use crate::{command, kernels, report};

/// How many calls llvm-mca overlaps.
const CALLS: u32 = 20;

/// A CPU that llvm-mca has a model of.
#[derive(Clone, Copy, ValueEnum)]
pub enum Cpu {
    /// AArch64 with SVE2
    NeoverseV2,
    /// RISC-V with V
    SifiveP470,
}

struct Simulator<'a> {
    toolchain: &'a Toolchain,
    triple: &'static str,
    cpu: &'static str,
    flags: &'static str,
    emulator: &'static str,
    directory: PathBuf,
}

/// Prints the cycles of each C and C++ kernel of a suite, and fails if any output differs.
pub fn run(cpu: Cpu, suite: Suite, options: &Options, toolchain: &Toolchain) -> Result<()> {
    let (triple, cpu, flags, emulator) = match cpu {
        Cpu::NeoverseV2 => (
            "aarch64-linux-gnu",
            "neoverse-v2",
            "-mcpu=neoverse-v2",
            "qemu-aarch64 -cpu max,sve128=on",
        ),
        // qemu 7.2 lacks this CPU's vector bit operations.
        Cpu::SifiveP470 => (
            "riscv64-linux-gnu",
            "sifive-p470",
            "-march=rv64gcv_zba_zbb_zbs -mtune=sifive-p470 -mno-strict-align",
            "qemu-riscv64 -cpu rv64,v=true,vext_spec=v1.0",
        ),
    };
    let directory = toolchain.directory.join(format!("{cpu}/{suite}"));
    fs::create_dir_all(&directory)?;
    let simulator = Simulator { toolchain, triple, cpu, flags, emulator, directory };
    let harness = ["harness/harness.c", &format!("suites/{suite}.c")].map(source_path);
    let harness = harness.iter().map(|source| {
        simulator.compile(
            Variant::Stock,
            source,
            &["-O2", "-fno-strict-aliasing", "-fno-vectorize"],
        )
    });
    let harness = harness.collect::<Result<Vec<_>>>()?;
    let mut sources = kernels::sources(suite, options)?;
    sources.retain(|source| !kernels::is_rust(source));
    let rows = sources.par_iter().map(|source| {
        let [stock, plugin] = [Variant::Stock, Variant::Plugin]
            .map(|variant| simulator.measure(variant, source, &harness));
        let (name, stock, plugin) = (kernels::stem(source), stock?, plugin?);
        ensure!(stock.1 == plugin.1, "outputs differ for {name} on {cpu}");
        Ok((name, stock.0, plugin.0))
    });
    let rows = rows.collect::<Result<Vec<_>>>()?;
    ensure!(!rows.is_empty(), "{suite} has no C or C++ kernel to simulate");
    println!("{:24}{:>8}{:>8}{:>10}", format!("cycles on {cpu}"), "stock", "plugin", "vs stock");
    for (name, stock, plugin) in &rows {
        println!("{name:24}{stock:8.1}{plugin:8.1}{:9.2}x", stock / plugin);
    }
    let mean = report::geometric_mean(&rows.iter().map(|row| row.1 / row.2).collect::<Vec<_>>());
    println!("{:40}{mean:9.2}x\nAll builds gave identical output.", "geometric mean");
    Ok(())
}

impl Simulator<'_> {
    fn clang(&self, variant: Variant) -> Command {
        let compiler = &self.toolchain.c[&variant];
        let mut clang = Command::new(&compiler.program);
        clang.args(compiler.flags.iter().filter(|flag| !flag.starts_with("-march=")));
        clang.arg(format!("--target={}", self.triple)).args(self.flags.split(' '));
        clang
    }

    /// The LLVM tool that goes with this clang.
    fn tool(&self, name: &str) -> Result<Command> {
        let path =
            command::output(self.clang(Variant::Stock).arg(format!("-print-prog-name={name}")))?;
        Ok(Command::new(path.trim()))
    }

    fn compile(&self, variant: Variant, source: &Path, flags: &[&str]) -> Result<PathBuf> {
        let object = self.directory.join(format!("{}-{variant}.o", kernels::stem(source)));
        command::output(
            self.clang(variant).args(flags).arg("-c").arg(source).arg("-o").arg(&object),
        )?;
        Ok(object)
    }

    /// The cycles of a call, and the checksum.
    fn measure(
        &self,
        variant: Variant,
        source: &Path,
        harness: &[PathBuf],
    ) -> Result<(f64, String)> {
        let object = self.compile(variant, source, &[])?;
        let [program, log, trace] =
            ["", "log", "s"].map(|extension| object.with_extension(extension));
        let mut link = self.clang(Variant::Stock);
        command::output(
            link.args(["-fuse-ld=lld", "-static"])
                .args(harness)
                .arg(&object)
                .args(["-lstdc++", "-lm", "-o"])
                .arg(&program),
        )?;
        let code = self.code_of(&object, &program)?;
        let ends =
            code.keys().next().zip(code.keys().next_back()).context("the kernel has no code")?;
        let mut words = self.emulator.split(' ');
        let mut run = Command::new(words.next().unwrap_or_default());
        run.args(words)
            .args([
                "-d",
                "exec,nochain",
                "-dfilter",
                &format!("{:#x}..{:#x}", ends.0, ends.1),
                "-D",
            ])
            .arg(&log);
        let printed = command::output(run.arg(&program).args([kernels::stem(source), "1"]))?;
        fs::write(&trace, first_call(&code, &fs::read_to_string(&log)?))?;
        fs::remove_file(log)?;
        let mut mca = self.tool("llvm-mca")?;
        mca.args([
            format!("-mtriple={}", self.triple),
            format!("-mcpu={}", self.cpu),
            format!("-iterations={CALLS}"),
        ]);
        let summary = command::output(mca.args(["-all-views=false", "-summary-view"]).arg(trace))?;
        let cycles = summary
            .lines()
            .find_map(|line| line.strip_prefix("Total Cycles:"))
            .context("llvm-mca gave no total")?;
        Ok((cycles.trim().parse::<f64>()? / f64::from(CALLS), printed.split(' ').skip(1).collect()))
    }

    /// The instructions that `program` has from `object`, by address.
    fn code_of(&self, object: &Path, program: &Path) -> Result<BTreeMap<u64, String>> {
        let symbols = command::output(self.tool("llvm-nm")?.arg(object))?;
        let functions = symbols.lines().filter_map(|line| {
            line.split_once(" T ").or(line.split_once(" t ")).or(line.split_once(" W "))
        });
        let functions: Vec<_> = functions
            .map(|function| function.1)
            .filter(|name| !name.starts_with(['.', '$']))
            .collect();
        let mut objdump = self.tool("llvm-objdump")?;
        objdump
            .arg(format!("--disassemble-symbols={}", functions.join(",")))
            .arg("--no-show-raw-insn");
        let listing = command::output(objdump.arg(program))?;
        let instructions = listing.lines().filter_map(|line| {
            let (address, text) = line.split_once(':')?;
            Some((u64::from_str_radix(address.trim(), 16).ok()?, text.trim().to_owned()))
        });
        Ok(instructions.collect())
    }
}

/// An instruction without the address that it ends in, which its symbol follows, and that address.
fn without_address(line: &str) -> Option<(&str, u64)> {
    let (before, address) = line.strip_suffix('>')?.rsplit_once(" <")?.0.rsplit_once("0x")?;
    Some((before, u64::from_str_radix(address, 16).ok()?))
}

fn is_call_or_return(line: &str) -> bool {
    matches!(line.split('\t').next(), Some("ret" | "bl" | "blr" | "br" | "jal" | "jalr" | "jr"))
}

/// The assembly that the first call runs, from qemu's log of the blocks that it entered.
fn first_call(code: &BTreeMap<u64, String>, log: &str) -> String {
    let mut starts =
        log.lines().filter_map(|line| u64::from_str_radix(line.split('/').nth(1)?, 16).ok());
    let entry = starts.next();
    let starts: Vec<_> =
        entry.into_iter().chain(starts.take_while(|&start| Some(start) != entry)).collect();
    let mut text = "target:\n".to_owned();
    for (index, &start) in starts.iter().enumerate() {
        let is_branch = |line: &str| {
            is_call_or_return(line) || without_address(line).is_some() && !line.starts_with("adr")
        };
        let Some((&last, branch)) = code.range(start..).find(|(_, line)| is_branch(line)) else {
            break;
        };
        // qemu also ends a block that grows too long, and the next then starts inside it.
        let goes_on = |next: &u64| {
            (start + 1..=last).contains(next)
                && without_address(branch).is_none_or(|jump| jump.1 != *next)
        };
        let end = starts.get(index + 1).copied().filter(goes_on).unwrap_or(last + 1);
        for line in
            code.range(start..end).map(|entry| entry.1).filter(|line| !is_call_or_return(line))
        {
            text += &without_address(line)
                .map_or(format!("{line}\n"), |(before, _)| format!("{before}target\n"));
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_trace_follows_the_blocks_of_the_first_call() {
        let lines = ["mov\tx1, #0x2", "subs\tx1, x1, #0x1", "b.ne\t0x14 <f+0x4>", "ret"];
        let code = (0x10..).step_by(4).zip(lines.map(str::to_owned)).collect();
        let log = ["10", "14", "1c", "10", "14"]
            .map(|start| format!("Trace 0: [0/{start}/0/0] f\n"))
            .concat();
        let expected = "target:\nmov\tx1, #0x2\nsubs\tx1, x1, #0x1\nb.ne\ttarget\nsubs\tx1, x1, #0x1\nb.ne\ttarget\n";
        assert_eq!(first_call(&code, &log), expected);
    }
}
