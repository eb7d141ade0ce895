//! `rvtti explain`: compiles a file with and without the plugin, and reports on each function.

mod assembly;
mod remarks;

use crate::toolchain::{self, Choices, Host, Toolchain};
use anyhow::{Context, Result, ensure};
use assembly::Function;
use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::io::{BufWriter, Write, stdout};
use std::path::{Path, PathBuf};
use std::process::Command;

#[derive(clap::Args)]
pub struct Options {
    /// A C, C++ or LLVM IR file
    file: PathBuf,

    /// Report only on functions with this in their name
    #[arg(short, long, value_name = "TEXT")]
    function: Option<String>,

    /// Leave out the instructions
    #[arg(short, long)]
    brief: bool,

    /// The compiler [default: the first clang that loads the plugin]
    #[arg(long, value_name = "PROGRAM")]
    compiler: Option<PathBuf>,

    #[command(flatten)]
    choices: Choices,

    /// The build's flags for this file; -O2 is assumed before them
    #[arg(last = true)]
    flags: Vec<OsString>,
}

fn read(path: &Path) -> Result<String> {
    let bytes = fs::read(path).context("clang wrote no assembly: check the file and the flags")?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

impl Options {
    /// The user's compile, made to stop at commented assembly.
    fn clang(&self, toolchain: &Toolchain, output: &Path) -> Command {
        let mut clang = Command::new(&toolchain.compiler);
        // A name that starts with `-` or `@` would be taken for flags.
        let is_plain = !self.file.to_string_lossy().starts_with(['-', '@']);
        let file = Path::new(if is_plain { "" } else { "." }).join(&self.file);
        clang.arg("-O2").args(&self.flags).arg(file).arg("-o").arg(output);
        clang.args(["-S", "-fno-lto", "-fverbose-asm", "-gline-tables-only"]);
        clang.args(["-Qunused-arguments", "-masm=att"]);
        clang
    }
}

/// llvm-mca's flags for the machine that `clang` compiles for.
fn machine_of(mut clang: Command) -> Result<Vec<String>> {
    let jobs = String::from_utf8_lossy(&clang.arg("-###").output()?.stderr).into_owned();
    let after = |flag: &str| -> Vec<_> {
        let start = format!("\"{flag}\" \"");
        jobs.split(&start).skip(1).filter_map(|rest| rest.split('"').next()).collect()
    };
    let triple = *after("-triple").first().context("clang names no target")?;
    let mut cpus = after("-tune-cpu").into_iter().chain(after("-target-cpu"));
    let cpu = cpus.find(|cpu| *cpu != "generic").unwrap_or("generic");
    let features = after("-target-feature").join(",");
    Ok(vec![format!("-mtriple={triple}"), format!("-mcpu={cpu}"), format!("-mattr={features}")])
}

fn demangled(toolchain: &Toolchain, functions: &[Function], scratch: &Path) -> Result<String> {
    fs::write(scratch, functions.iter().map(|it| it.name.clone() + "\n").collect::<String>())?;
    toolchain::run_on(&mut toolchain.tool("llvm-cxxfilt")?, fs::File::open(scratch)?.into())
}

fn side_by_side(out: &mut impl Write, left: &[String], right: &[String]) -> Result<()> {
    // One long symbol should not push the whole right column away.
    let width = left.iter().map(String::len).max().unwrap_or(0).min(60);
    for row in 0..left.len().max(right.len()) {
        let [left, right] = [left, right].map(|side| side.get(row).map_or("", String::as_str));
        writeln!(out, "{}", format!("  {left:width$} | {right}").trim_end())?;
    }
    Ok(())
}

pub fn run(options: &Options) -> Result<()> {
    ensure!(options.file.is_file(), "cannot read {}: no such file", options.file.display());
    let toolchain = Toolchain::find(Host::Clang, options.compiler.as_deref(), &options.choices)?;
    let directory = tempfile::tempdir()?;
    let [stock, ours, record] = ["stock.s", "ours.s", "record"].map(|it| directory.path().join(it));
    let clang = |output: &Path| options.clang(&toolchain, output);
    toolchain::run(&mut clang(&stock))?;
    let mut with_plugin = clang(&ours);
    with_plugin.args(toolchain.flags(Host::Clang)).arg("-foptimization-record-passes=^rvtti-");
    toolchain::run(with_plugin.arg(format!("-foptimization-record-file={}", record.display())))?;

    let machine = machine_of(clang(&stock))?;
    let stock = assembly::parse(&read(&stock)?).into_iter();
    let mut stock: HashMap<_, _> =
        stock.map(|function| (function.name.clone(), function)).collect();
    let ours = assembly::parse(&read(&ours)?);
    let mut remarks = remarks::by_function(&read(&record)?)?;

    // Each function's name and remarks, and both versions of it if they differ.
    let mut reports = Vec::new();
    let scratch = directory.path().join("scratch");
    let names = demangled(&toolchain, &ours, &scratch)?;
    for (name, ours) in names.lines().zip(ours) {
        if options.function.as_ref().is_none_or(|wanted| name.contains(wanted)) {
            let remarks = remarks.remove(&ours.name).unwrap_or_default();
            let stock = stock.remove(&ours.name).unwrap_or_default();
            reports.push((name, remarks, (!stock.is_like(&ours)).then_some([stock, ours])));
        }
    }
    ensure!(!reports.is_empty(), "{} has no code for such a function", options.file.display());
    let mut changed: Vec<_> = reports.iter_mut().flat_map(|it| it.2.iter_mut().flatten()).collect();
    if let Err(cause) = assembly::predict(&toolchain, &machine, &mut changed, &scratch) {
        eprintln!("warning: no cycles are predicted; name a CPU with -mcpu or -mtune: {cause:#}");
    }

    let mut out = BufWriter::new(stdout());
    writeln!(out, "Cycles are llvm-mca's for {}, for one run of each block.", machine[1])?;
    for (name, remarks, versions) in &reports {
        writeln!(out, "\n{name}: {}", if versions.is_some() { "changed" } else { "as stock" })?;
        remarks.iter().try_for_each(|remark| writeln!(out, "  {remark}"))?;
        if let Some([stock, ours]) = versions {
            let column = |title: &str, function: &Function| {
                [vec![title.to_owned()], function.listing(!options.brief)].concat()
            };
            side_by_side(&mut out, &column("stock", stock), &column("rvtti", ours))?;
        }
    }
    Ok(out.flush()?)
}
