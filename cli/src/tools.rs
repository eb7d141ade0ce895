//! LLVM's tools, and what they say about this CPU.

use anyhow::{Context, Result};
use rvtti_model::InstructionSet;
use std::path::{Path, PathBuf};
use xshell::{Cmd, Shell, cmd};

/// The tools of one LLVM.
pub struct Tools {
    shell: Shell,
    directory: PathBuf,
    pub major: u32,
}

/// This machine, as `-march=native` sees it.
pub struct Host {
    pub triple: String,
    pub cpu: String,
    pub set: &'static InstructionSet,
}

impl Tools {
    pub fn find(llvm_config: &Path) -> Result<Self> {
        let shell = Shell::new()?;
        let directory = cmd!(shell, "{llvm_config} --bindir").read();
        let directory =
            directory.context("install LLVM 22, or name its llvm-config with --llvm-config")?;
        let version = cmd!(shell, "{llvm_config} --version").read()?;
        let major = version.split('.').next().and_then(|major| major.parse().ok());
        let major = major.with_context(|| format!("`{version}` is no version of LLVM"))?;
        Ok(Self { shell, directory: directory.into(), major })
    }

    pub fn tool(&self, name: &str) -> Cmd<'_> {
        self.shell.cmd(self.directory.join(name)).quiet()
    }

    pub fn host(&self) -> Result<Host> {
        let native = if cfg!(target_arch = "x86_64") { "-march=native" } else { "-mcpu=native" };
        let clang = self.tool("clang").args([native, "-S", "-emit-llvm", "-xc", "-", "-o", "-"]);
        let ir = clang.stdin("void f(void) {}").read()?;
        let after = |start: &str| {
            let value = ir.split_once(start).and_then(|(_, rest)| rest.split('"').nth(1));
            value.with_context(|| format!("clang gave no {start}"))
        };
        let (triple, cpu) = (after("target triple =")?, after("\"target-cpu\"=")?);
        let features = after("\"target-features\"=")?;
        let has = |name: &str| features.split(',').any(|each| each.strip_prefix('+') == Some(name));
        let set = InstructionSet::of(triple, has)
            .with_context(|| format!("the model covers x86-64 and AArch64, not {triple}"))?;
        Ok(Host { triple: triple.into(), cpu: cpu.into(), set })
    }
}
