//! Measures the time and memory that the passes take on ever larger inputs of several kinds.

use std::fs;

use anyhow::{Context, Result};

use crate::campaign::{Campaign, PASSED};
use crate::tally::Tally;
use crate::trial::{Compiler, Tools, Trial, words};

/// Instructions in a function; a tenth as many multiversioned functions in a module.
const SIZES: [usize; 3] = [1_000, 10_000, 100_000];
/// What the passes may take for each of those, and for any input besides.
const MOST_SECONDS: (f64, f64) = (200e-6, 5.0);
const MOST_MEGABYTES: (f64, f64) = (4e-3, 40.0);
/// The repeats by which the size of one is found.
const PROBE: usize = 50;

const PRELUDE: &str = "typedef unsigned char u8;\n\
    typedef u8 v16 __attribute__((vector_size(16)));\n\
    void use(void *);\n\
    #define LOOP(body) { long i = 0; do { body; } while (++i < n); }\n\
    #define MEAN(i) d[i] = (a[i] + b[i] + 1) >> 1;\n\
    #define FOUR(i) MEAN(i) MEAN(i + 1) MEAN(i + 2) MEAN(i + 3)\n\
    #define EIGHT(i) FOUR(i) FOUR(i + 4)\n";

/// A name, and a statement that is repeated with its number for `@`.
const KINDS: [(&str, &str); 16] = [
    ("means", "MEAN(@)"),
    ("reduction", "sum += __builtin_abs(a[@] - b[@]);"),
    ("chain", "sum = (sum ^ sum >> 7) * 77 + a[@]; sum = sum > n ? sum - n : sum;"),
    ("rows", "FOUR(@ * n)"),
    ("pointers", "{ u8 *d = p[@]; EIGHT(0) }"),
    ("tables", "d[@] = b[a[@]]; p[0][a[@]]++;"),
    ("calls", "EIGHT(16 * @) EIGHT(16 * @ + 8) use(d);"),
    ("branches", "if (a[@] > b[@]) d[@] = a[@]; else sum += b[@];"),
    ("checks", "if (n <= @) __builtin_trap(); MEAN(@)"),
    ("loops", "LOOP(d[i] = (a[i] + 2 * a[i + 1] + b[i + @] + 2) >> 2)"),
    ("plain-loops", "LOOP(d[i] += a[i + @])"),
    ("searches", "LOOP(if (a[i + @] == 7) { sum += i; break; })"),
    ("words", "sum ^= a[4 * @] | a[4 * @ + 1] << 8 | a[4 * @ + 2] << 16 | a[4 * @ + 3] << 24;"),
    (
        "shuffles",
        "v = __builtin_shufflevector(v, w, 1, 17, 0, 3, 2, 5, 4, 7, 6, 9, 8, 11, 10, 13, 12, 15); w += v;",
    ),
    (
        "copies",
        "{ char text[7]; __builtin_memcpy(text, \"short!\", 7); use(text); __builtin_memcpy(d + @, a, n & 7); }",
    ),
    ("versions", ""),
];

fn source(statement: &str, repeats: usize) -> String {
    let repeated = |text: &str| {
        (1..=repeats).map(|at| text.replace('@', &at.to_string()) + "\n").collect::<String>()
    };
    if statement.is_empty() {
        let clones = "__attribute__((target_clones(\"avx512f\", \"default\"))) int";
        return format!("{clones} leaf(int x) {{ return x; }}\n")
            + &repeated(&format!("{clones} f@(int x) {{ return leaf(x) + f@(x - 1); }}"));
    }
    format!(
        "{PRELUDE}unsigned f(u8 *d, u8 *a, u8 *b, u8 **p, long n, v16 v, v16 w) {{\n\
         unsigned sum = 0;\n{}return sum + w[0];\n}}\n",
        repeated(statement)
    )
}

/// Writes `case.ll`, tidied no more than the passes need, and gives its number of instructions.
fn write_module(
    tools: &Tools,
    trial: &mut Trial,
    statement: &str,
    repeats: usize,
) -> Result<usize> {
    trial.write("case.c", source(statement, repeats))?;
    let flags = "--target=x86_64-linux -march=x86-64-v3 -O2 -Xclang -disable-llvm-passes";
    trial.must(tools.clang(&format!("{flags} -c -emit-llvm case.c -o case.bc")))?;
    let tidy = "-passes=sroa,early-cse,simplifycfg,instsimplify";
    trial.must(tools.command("opt", &format!("{tidy} -S case.bc -o case.ll")))?;
    Ok(fs::read_to_string(trial.path("case.ll"))?.matches("\n  ").count())
}

/// The CPU seconds and the peak megabytes of `opt` with these passes; `None` if it fails.
fn measure(
    tools: &Tools,
    trial: &mut Trial,
    passes: &str,
    tally: &mut Tally,
) -> Result<Option<[f64; 2]>> {
    let opt = tools
        .subject_opt(Compiler::Plugin, &format!("-verify-each=false -passes={passes} case.ll"));
    let command = [words("time -f %U,%S,%M -o usage"), opt].concat();
    if trial.compile(command, tally)?.is_some() {
        return Ok(None);
    }
    let usage = fs::read_to_string(trial.path("usage"))?;
    let figures: Result<Vec<f64>, _> = usage.trim().split(',').map(str::parse).collect();
    let figures = figures.context("`time` is not GNU time")?;
    Ok(Some([figures[0] + figures[1], figures[2] / 1024.0]))
}

/// Prints a table for the kinds with these names, or for all.
pub fn run(campaign: &Campaign, names: &[String]) -> Result<Tally> {
    let (tools, mut tally) = (&campaign.tools, Tally::default());
    let passes: Vec<_> = campaign.passes.iter().map(String::as_str).collect();
    let passes = format!("no-op-module,{}", passes.join(","));
    for (name, statement) in KINDS {
        if !names.is_empty() && !names.iter().any(|wanted| wanted == name) {
            continue;
        }
        let mut trial = Trial::new()?;
        let probe = write_module(tools, &mut trial, statement, PROBE)?;
        let mut row = format!("| {name} |");
        for size in SIZES {
            let repeats = if statement.is_empty() { size / 10 } else { size * PROBE / probe };
            write_module(tools, &mut trial, statement, repeats)?;
            let base = measure(tools, &mut trial, "no-op-module", &mut tally)?
                .context("opt cannot read the input")?;
            let Some(usage) = measure(tools, &mut trial, &passes, &mut tally)? else {
                tally.failures.push(format!("{name} of {size}: the compile failed or timed out"));
                break;
            };
            let [seconds, megabytes] = [0, 1].map(|at| (usage[at] - base[at]).max(0.0));
            row += &format!(" {seconds:.2} s, {megabytes:.0} MB |");
            let is_within = |taken: f64, (each, any): (f64, f64)| taken <= each * size as f64 + any;
            if !is_within(seconds, MOST_SECONDS) || !is_within(megabytes, MOST_MEGABYTES) {
                tally.failures.push(format!("{name} of {size}: over the cap"));
                break;
            }
            tally.add(PASSED, 1);
        }
        println!("{row}");
    }
    Ok(tally)
}
