//! Cuts clang's assembly into functions and blocks, and has llvm-mca predict each block's cycles.

use crate::toolchain::{self, Toolchain};
use anyhow::{Context, Result};
use std::{fs, path::Path};

/// Code with one entry.
#[derive(Default)]
pub struct Block {
    label: String,
    is_in_loop: bool,
    /// Each with its line in the compiled file, or 0.
    instructions: Vec<(u32, String)>,
    /// For one run among many, as llvm-mca simulates it.
    cycles: Option<f64>,
}

/// A function, by its symbol.
#[derive(Default)]
pub struct Function {
    pub name: String,
    blocks: Vec<Block>,
}

/// Relies on the comments of `-fverbose-asm`, which mark functions, blocks and loops.
pub fn parse(text: &str) -> Vec<Function> {
    let mut functions: Vec<Function> = Vec::new();
    let (mut is_inside, mut source_line) = (false, 0);
    for line in text.lines() {
        if let Some((_, name)) = line.split_once("-- Begin function ") {
            functions.push(Function { name: name.into(), blocks: Vec::new() });
            (is_inside, source_line) = (true, 0);
        }
        is_inside &= !line.contains("-- End function");
        let Some(function) = functions.last_mut().filter(|_| is_inside) else { continue };
        // Arm's immediates start with `#` too, but no space follows.
        let code = ["# ", "// ", "@ ", "; "]
            .iter()
            .fold(line, |code, mark| code.split_once(mark).map_or(code, |(before, _)| before));
        let words: Vec<_> = code.split_whitespace().collect();
        let label = line.split_whitespace().take(2).find_map(|word| word.strip_suffix(':'));
        if let Some(label) = label.filter(|it| it.contains("LBB") || it.starts_with("%bb.")) {
            function.blocks.push(Block { label: label.into(), ..Block::default() });
        }
        let Some(block) = function.blocks.last_mut() else { continue };
        block.is_in_loop |= line.contains("Loop Header") || line.contains("in Loop:");
        match words[..] {
            [".loc", _, number, ..] => source_line = number.parse().unwrap_or(0),
            [first, ..] if line.starts_with('\t') && !first.starts_with(['.', '#', '/', '@']) => {
                block.instructions.push((source_line, words.join(" ")));
            }
            _ => {}
        }
    }
    for function in &mut functions {
        function.blocks.retain(|block| !block.instructions.is_empty());
    }
    functions
}

/// Fills in the cycles of every block that llvm-mca can read. `machine` holds its target flags.
pub fn predict(
    toolchain: &Toolchain,
    machine: &[String],
    functions: &mut [&mut Function],
    scratch: &Path,
) -> Result<()> {
    // A call's cost is unknown, and llvm-mca would guess 100 cycles.
    const FLAGS: &str = "--json --iterations=50 --call-latency=1 --instruction-info=0 \
        --resource-pressure=0 --skip-unsupported-instructions=any";
    let mut blocks: Vec<_> = functions.iter_mut().flat_map(|each| &mut each.blocks).collect();
    if blocks.is_empty() {
        return Ok(());
    }
    let regions = blocks.iter().enumerate().map(|(index, block)| {
        let code: String = block.instructions.iter().map(|(_, it)| format!("{it}\n")).collect();
        format!("# LLVM-MCA-BEGIN {index}\n{code}# LLVM-MCA-END\n")
    });
    fs::write(scratch, regions.collect::<String>())?;
    let mut mca = toolchain.tool("llvm-mca")?;
    let report = toolchain::run(mca.args(FLAGS.split(' ')).args(machine).arg(scratch))?;
    let report: serde_json::Value = serde_json::from_str(&report).context("bad llvm-mca report")?;
    for region in report["CodeRegions"].as_array().into_iter().flatten() {
        let number = |key| region["SummaryView"][key].as_f64();
        let index = region["Name"].as_str().and_then(|name| name.parse::<usize>().ok());
        if let Some(block) = index.and_then(|index| blocks.get_mut(index)) {
            block.cycles = number("TotalCycles").zip(number("Iterations")).map(|(all, n)| all / n);
        }
    }
    Ok(())
}

impl Function {
    /// Whether the instructions agree, apart from the numbers of local labels.
    pub fn is_like(&self, other: &Self) -> bool {
        let code = |function: &Self| -> Vec<String> {
            let all = function.blocks.iter().flat_map(|block| &block.instructions);
            let unlabelled = |text: &str| {
                let mut parts = text.split(".L");
                let start = parts.next().unwrap_or_default().to_owned();
                let is_label = |it: char| it.is_alphanumeric() || it == '_';
                parts.fold(start, |text, part| text + part.trim_start_matches(is_label))
            };
            all.map(|(_, text)| unlabelled(text)).collect()
        };
        code(self) == code(other)
    }

    /// One column of the report: a heading for each block, and its instructions if asked.
    pub fn listing(&self, with_instructions: bool) -> Vec<String> {
        let mut rows = Vec::new();
        for Block { label, is_in_loop, instructions, cycles } in &self.blocks {
            let cycles = cycles.map_or("?".into(), |cycles| format!("{cycles:.1}"));
            let unit = if *is_in_loop { "cycles a trip" } else { "cycles" };
            rows.push(format!("{label}: {cycles} {unit}, {} instructions", instructions.len()));
            for (line, text) in instructions.iter().filter(|_| with_instructions) {
                let line = if *line == 0 { String::new() } else { line.to_string() };
                rows.push(format!("{line:>5}  {text}"));
            }
        }
        rows
    }
}
