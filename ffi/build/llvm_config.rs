//! Asks the `llvm-config` of the LLVM that rvtti is built for.

use std::{env, process::Command};

/// The LLVM major versions that the shim is written against, the preferred one first.
const MAJORS: [u32; 3] = [22, 21, 19];

/// Runs `$LLVM_CONFIG`, or else the first one that is installed, with one flag.
pub fn query(flag: &str) -> String {
    println!("cargo::rerun-if-env-changed=LLVM_CONFIG");
    let tool = env::var_os("LLVM_CONFIG").or_else(|| {
        let names = MAJORS.iter().map(|major| format!("llvm-config-{major}"));
        let is_installed = |name: &String| Command::new(name).arg("--version").output().is_ok();
        names.chain(["llvm-config".into()]).find(is_installed).map(Into::into)
    });
    let tool = tool.unwrap_or_else(|| panic!("found no llvm-config: {}", advice()));
    output(Command::new(tool).arg(flag))
}

/// The major version of that LLVM.
pub fn major() -> u32 {
    let version = query("--version");
    let found = MAJORS.into_iter().find(|major| version.starts_with(&format!("{major}.")));
    found.unwrap_or_else(|| panic!("llvm-config is version {version}: {}", advice()))
}

/// What one of LLVM's tools prints.
pub fn output(tool: &mut Command) -> String {
    let output =
        tool.output().unwrap_or_else(|error| panic!("cannot run {tool:?} ({error}): {}", advice()));
    assert!(output.status.success(), "{tool:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim().to_owned()
}

fn advice() -> String {
    let packages = MAJORS.map(|major| format!("llvm-{major}-dev")).join(" or ");
    format!("install {packages}, or set LLVM_CONFIG to the llvm-config of such a version")
}
