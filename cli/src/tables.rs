//! `rvtti tables`: asks the code generator which opcodes each operation of the catalog becomes.

use crate::case::{self, Case};
use crate::output;
use crate::tools::Tools;
use anyhow::{Result, ensure};
use rvtti_model::{INSTRUCTION_SETS, InstructionSet};
use std::collections::BTreeMap;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Options {
    /// Where the tables go; the model reads those in model/tables
    directory: PathBuf,

    #[command(flatten)]
    selection: case::Selection,
}

pub fn run(tools: &Tools, options: &Options) -> Result<()> {
    for set in &INSTRUCTION_SETS {
        let path = options.directory.join(format!("{}.tsv", set.name));
        output::check(&path)?;
        eprintln!("{}", path.display());
        output::write(&path, &table(tools, set, &options.selection.apply(case::listed(set))?)?)?;
    }
    Ok(())
}

fn table(tools: &Tools, set: &InstructionSet, cases: &[Case]) -> Result<String> {
    let function =
        |(index, case): (usize, &Case)| case.in_loop(&format!("f{index}"), set, 1, false);
    let mut features: String = set.features.iter().map(|name| format!("+{name},")).collect();
    if set.architectures.contains(&"x86_64") {
        features += "-idivq-to-divl"; // It would put a branch around each 64-bit division.
    }
    let llc = tools.tool("llc").args(["-asm-show-inst", "-mcpu", set.baseline_cpu]);
    let llc = llc.arg(format!("-mtriple={}-linux", set.architectures[0]));
    let llc = llc.args(["-mattr", features.trim_end_matches(',')]);
    let assembly = llc.stdin(cases.iter().enumerate().map(function).collect::<String>()).read()?;

    let functions: Vec<_> = assembly.split("-- Begin function").skip(1).collect();
    ensure!(functions.len() == cases.len(), "llc's output has an unknown form");
    let line = |(case, function): (&Case, &str)| {
        let counted =
            |(name, count)| if count > 1 { format!("{name}*{count}") } else { String::from(name) };
        let opcodes: Vec<_> = loop_opcodes(function)?.into_iter().map(counted).collect();
        Some(format!("{}\t{}", case.operation, opcodes.join(" ")).trim_end().to_owned() + "\n")
    };
    let mut lines: Vec<_> = cases.iter().zip(functions).filter_map(line).collect();
    lines.sort();
    Ok(lines.concat())
}

/// How often each opcode is in the function's endless loop; none if it branches or calls.
fn loop_opcodes(function: &str) -> Option<BTreeMap<&str, u32>> {
    let (_, body) = function.split_once("Loop Header")?;
    let instructions = body.split("<MCInst #").skip(1);
    let mut opcodes: Vec<_> =
        instructions.filter_map(|text| text.split([' ', '\n', '>']).nth(1)).collect();
    opcodes.pop(); // The jump back.
    let is_call = |opcode: &&str| opcode.starts_with("CALL") || *opcode == "BL";
    if body.contains("in Loop:") || opcodes.iter().any(is_call) {
        return None;
    }
    let mut counts = BTreeMap::new();
    for opcode in opcodes.into_iter().filter(|opcode| !is_copy(opcode)) {
        *counts.entry(opcode).or_default() += 1;
    }
    Some(counts)
}

/// x86's copies are here only because the operands outlive the operation, and renaming hides them.
fn is_copy(opcode: &str) -> bool {
    let moves = ["MOVAP", "MOVDQA", "MOV8r", "MOV16r", "MOV32r", "MOV64r"];
    opcode.ends_with("rr")
        && moves.iter().any(|start| opcode.trim_start_matches('V').starts_with(start))
}
