"""Runs the plugin in real LLVM tools: `lit lit-tests`, after `cargo build --release`."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import lit.formats

tests = Path(__file__).resolve().parent
target = tests.parent / "target"
plugin = lit_config.params.get("plugin", target / "release" / "librvtti.so")
llvm_config = os.environ.get("LLVM_CONFIG", "llvm-config-22")
llvm_bin = subprocess.check_output([llvm_config, "--bindir"], text=True).strip()
major = int(
    subprocess.check_output([llvm_config, "--version"], text=True).split(".")[0]
)

config.name = "rvtti"
config.test_format = lit.formats.ShTest()
config.suffixes = [".c", ".cpp", ".ll", ".rs", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = str(tests)
config.test_exec_root = str(target / f"lit-{major}")
test_tools = f"{llvm_bin}/../libexec/llvm"  # Where conda-forge keeps FileCheck.
config.environment["PATH"] = os.pathsep.join([llvm_bin, test_tools, os.environ["PATH"]])
config.environment["LLVM_CONFIG"] = f"{llvm_bin}/llvm-config"
for name in ["CARGO_HOME", "HOME", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN"]:
    if name in os.environ:
        config.environment[name] = os.environ[name]

if shutil.which("ccache"):
    config.available_features.add("ccache")
if sccache := shutil.which("sccache", path=config.environment["PATH"]):
    # An older one cannot be given a socket of its own, and would use the user's server.
    version = subprocess.check_output([sccache, "--version"], text=True)
    if not re.search(r" 0\.\d\.", version):
        config.available_features.add("sccache")
if re.search(
    f"LLVM version: {major}[.]", subprocess.check_output(["rustc", "-vV"], text=True)
):
    config.available_features.add("rustc")
# What an older LLVM lacks, with the first of our versions that has it.
since = {
    "llvm-21": 21,
    "llvm-22": 22,
    "back-end-hooks": 21,
    "full-lto-vectorizer": 21,
    "riscv-versions": 21,
    "rvv-length-loops": 22,
}
config.available_features.update(name for name in since if major >= since[name])
other_major = 19 if major == 22 else 22
if shutil.which(f"clang-{other_major}"):
    config.available_features.add("other-llvm")

# An older clang reads -mllvm options before it loads a pass plugin.
for_options = "" if major >= 22 else f" '-fplugin={plugin}'"
config.substitutions += [
    ("%rvtti", f"'{Path(plugin).with_name('rvtti')}'"),
    ("%major", str(major)),
    ("%other-major", str(other_major)),
    ("%same-output", f"python3 '{tests}/Inputs/same_output.py' '--plugin={plugin}'"),
    ("%plugin", f"'{plugin}'"),
    ("%clang", f"clang '-fpass-plugin={plugin}'{for_options}"),
    ("%opt", f"opt '-load-pass-plugin={plugin}'"),
]
