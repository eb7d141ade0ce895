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
config.test_exec_root = str(target / "lit")
config.environment["PATH"] = os.pathsep.join([llvm_bin, os.environ["PATH"]])
for name in ["CARGO_HOME", "HOME", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN"]:
    if name in os.environ:
        config.environment[name] = os.environ[name]

config.available_features.update(
    tool for tool in ["ccache", "sccache"] if shutil.which(tool)
)
if re.search(
    f"LLVM version: {major}[.]", subprocess.check_output(["rustc", "-vV"], text=True)
):
    config.available_features.add("rustc")
config.available_features.add(f"llvm-{major}")
if major >= 21:
    config.available_features.add("back-end-hooks")
other_major = 19 if major == 22 else 22
if shutil.which(f"clang-{other_major}"):
    config.available_features.add("other-llvm")

config.substitutions += [
    ("%rvtti", f"'{Path(plugin).with_name('rvtti')}'"),
    ("%major", str(major)),
    ("%other-major", str(other_major)),
    ("%same-output", f"python3 '{tests}/Inputs/same_output.py' '--plugin={plugin}'"),
    ("%plugin", f"'{plugin}'"),
    ("%clang", f"clang '-fpass-plugin={plugin}'"),
    ("%opt", f"opt '-load-pass-plugin={plugin}'"),
]
