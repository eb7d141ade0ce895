"""Runs the plugin in real LLVM tools: `lit lit-tests`, after `cargo build --release`."""

import os
import subprocess
from pathlib import Path

import lit.formats

tests = Path(__file__).resolve().parent
target = tests.parent / "target"
plugin = lit_config.params.get("plugin", target / "release" / "librvtti.so")
llvm_config = os.environ.get("LLVM_CONFIG", "llvm-config-22")
llvm_bin = subprocess.check_output([llvm_config, "--bindir"], text=True).strip()

config.name = "rvtti"
config.test_format = lit.formats.ShTest()
config.suffixes = [".c", ".cpp", ".ll", ".rs", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = str(tests)
config.test_exec_root = str(target / "lit")
config.environment["PATH"] = os.pathsep.join([llvm_bin, os.environ["PATH"]])
config.substitutions += [
    ("%same-output", f"python3 '{tests}/Inputs/same_output.py' '--plugin={plugin}'"),
    ("%plugin", f"'{plugin}'"),
    ("%clang", f"clang '-fpass-plugin={plugin}'"),
    ("%opt", f"opt '-load-pass-plugin={plugin}'"),
]
