//! Asks the `llvm-config` of the LLVM that rvtti is built for.

use std::{env, process::Command};

/// The LLVM major version that the shim is written against.
pub const MAJOR: u32 = 22;

/// Runs `$LLVM_CONFIG`, or else `llvm-config-22`, with one flag.
pub fn query(flag: &str) -> String {
    println!("cargo::rerun-if-env-changed=LLVM_CONFIG");
    let tool = env::var("LLVM_CONFIG").unwrap_or_else(|_| format!("llvm-config-{MAJOR}"));
    let output = Command::new(&tool).arg(flag).output().unwrap_or_else(|error| {
        panic!("cannot run {tool} ({error}): install llvm-{MAJOR}-dev, or set LLVM_CONFIG")
    });
    assert!(output.status.success(), "{tool} {flag} failed");
    String::from_utf8_lossy(&output.stdout).trim().to_owned()
}
