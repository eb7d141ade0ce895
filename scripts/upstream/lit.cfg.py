"""The suite that `scripts/upstream-lit` runs."""

import os
import subprocess
from pathlib import Path

import lit.formats

tests, work, llvm_bin = (
    Path(lit_config.params[name]) for name in ("tests", "work", "bin")
)

config.name = "upstream"
config.test_format = lit.formats.ShTest()
config.suffixes = [".ll"]
config.test_source_root = str(tests)
config.test_exec_root = str(work / "output")
config.environment.update(
    PATH=os.pathsep.join([str(work / "bin"), str(llvm_bin), os.environ["PATH"]]),
    RVTTI_PROFILE="stock",
    RVTTI_PASSES="none",
    RVTTI_TRACE=str(work / "traces" / "%p.toml"),
)
targets = subprocess.check_output(
    [llvm_bin / "llvm-config", "--targets-built"], text=True
)
config.available_features |= {
    f"{name.lower()}-registered-target" for name in targets.split()
}
