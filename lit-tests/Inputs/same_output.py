"""Checks that a C program prints the same when built with the plugin as with stock clang -O0."""

import argparse
import difflib
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
BARE = ["-ffreestanding", "-fbuiltin", "-nostdlib", "-static", "-fno-unwind-tables"]
# For each target, clang's flags and the emulator.
TARGETS = {
    "x86_64": ([], "qemu-x86_64"),
    "aarch64": (
        ["--target=aarch64-linux-gnu", "-rtlib=compiler-rt", *BARE],
        "qemu-aarch64",
    ),
    "riscv64": (["--target=riscv64-linux-gnu", "-mno-relax", *BARE], "qemu-riscv64"),
    "armv7": (["--target=armv7a-none-eabihf", "-mcpu=cortex-a9", *BARE], "qemu-arm"),
    "thumbv7em": (["--target=thumbv7em-none-eabi", *BARE], "qemu-arm"),
    "thumbv6m": (["--target=thumbv6m-none-eabi", *BARE], "qemu-arm"),
}
DEFAULT_CPUS = {"riscv64": "rv64,v=true,vext_spec=v1.0"}


def check(target, options, flags, directory):
    target_flags, emulator = TARGETS[target]
    clang = ["clang", *target_flags, "-w", f"-I{HERE}"]
    runtime = directory / "bare.o"
    bare = [
        "-fno-builtin",
        "-fomit-frame-pointer",
        "-c",
        HERE / "bare.c",
        "-o",
        runtime,
    ]
    subprocess.run([*clang, *bare], check=True)
    builds = {"stock": ["-O0"], "plugin": [f"-fpass-plugin={options.plugin}"]}
    for name, extra in builds.items():
        link = ["-fuse-ld=lld", runtime, "-o", directory / name]
        subprocess.run([*clang, "-O3", *flags, *extra, *link], check=True)
    for cpu in (options.cpus or DEFAULT_CPUS.get(target, "max")).split():
        command = [emulator, "-cpu", cpu]
        runs = [
            subprocess.run(
                [*command, directory / name], capture_output=True, text=True, check=True
            )
            for name in builds
        ]
        stock, plugin = (run.stdout.splitlines() for run in runs)
        if not stock or stock != plugin:
            difference = difflib.unified_diff(stock, plugin, *builds, lineterm="", n=0)
            sys.exit(
                "\n".join(
                    [f"{target} on {cpu}: empty or different output", *difference]
                )
            )


parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
parser.add_argument("--plugin", required=True)
parser.add_argument("--cpus", help="qemu's CPU models, separated by spaces")
parser.add_argument("targets", help="separated by commas: " + ", ".join(TARGETS))
parser.add_argument("flags", nargs=argparse.REMAINDER, help="clang's sources and flags")
arguments = parser.parse_args()
for chosen in arguments.targets.split(","):
    with tempfile.TemporaryDirectory() as scratch:
        check(chosen, arguments, arguments.flags, Path(scratch))
