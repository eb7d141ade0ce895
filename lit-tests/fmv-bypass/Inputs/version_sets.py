"""Prints a program of random multiversioned functions that call each other: TARGET SEED.

Each version mixes its own number into the result, so a wrong binding changes the output. On x86 the
emulator supplies the CPU. Elsewhere the program resolves its ifuncs again for many feature sets.
"""

import random
import sys

X86 = [
    "popcnt",
    "ssse3",
    "sse4.1",
    "sse4.2",
    "sse4a",
    "aes",
    "avx",
    "fma",
    "avx2",
    "bmi2",
    "gfni",
]
X86 += ["avx512f", "arch=haswell", "arch=nehalem", "arch=znver1"]
X86_LEVELS = ["arch=x86-64-v2", "arch=x86-64-v3"]
X86_CPUS = ["core2", "nehalem", "sandybridge", "haswell", "skylake_avx512"]
# For each feature, its run-time bit and those of the features that it implies.
AARCH64 = {
    "lse": [7],
    "mops": [59],
    "dotprod": [4],
    "fp16": [16],
    "sve": [30, 16],
    "sve2": [36, 30, 16],
    "rcpc": [22],
    "rcpc2": [23, 22],
}
RISCV = {
    "zba": [27],
    "zbb": [28],
    "zfhmin": [36],
    "zfh": [35, 36],
    "zve32x": [60],
    "zve64d": [64, 60, 61, 62, 63],
    "v": [21, 64, 60, 61, 62, 63],
    "zawrs": [71],
}
RESOLVE = """
struct { uintptr_t *slot, kind; uintptr_t (*resolver)(void); } extern __rela_iplt_start[],
    __rela_iplt_end[];
static void resolve(void) {
  for (__auto_type entry = __rela_iplt_start; entry != __rela_iplt_end; entry++)
    *entry->slot = entry->resolver();
}
"""
RUNTIMES = {
    "aarch64": """uint64_t __aarch64_cpu_features;
__asm__(".globl __init_cpu_features_resolver; __init_cpu_features_resolver: ret");
#define SET(low, high) __aarch64_cpu_features = low | 0x300""",
    "riscv64": """struct { unsigned length; uint64_t bits[2]; } __riscv_feature_bits;
__asm__(".globl __init_riscv_feature_bits; __init_riscv_feature_bits: ret");
#define SET(low, high) __riscv_feature_bits.bits[0] = low, __riscv_feature_bits.bits[1] = high""",
}

target = sys.argv[1]
chance = random.Random(sys.argv[2])
features = {"aarch64": AARCH64, "riscv64": RISCV}.get(target)


def version_set():
    """An attribute's name, and the versions other than the default."""
    count = chance.randint(1, 4)
    if not features:
        kinds = {
            "target": X86,
            "target_clones": X86 + X86_LEVELS,
            "cpu_specific": X86_CPUS,
        }
        kind = chance.choice(list(kinds))
        return kind, chance.sample(kinds[kind], count)
    sets = {
        tuple(sorted(chance.sample(list(features), chance.randint(1, 2))))
        for _ in range(count)
    }
    spell = (
        "+".join if target == "aarch64" else lambda names: "arch=+" + ",+".join(names)
    )
    return chance.choice(["target_version", "target_clones"]), list(
        map(spell, sorted(sets))
    )


def body(index):
    calls = [f"f{chance.randrange(index)}(x)" for _ in range(2 if index else 0)]
    mixed = " + 31 * ".join([str(chance.getrandbits(24)), *calls])
    return f"{{ return x ^ ({mixed}); }}"


def define(index, kind, versions):
    linkage = chance.choice(["", "static"]) if kind != "cpu_specific" else ""
    head = f"{linkage} unsigned f{index}(unsigned x)"
    if kind == "cpu_specific":
        names = [*versions, "generic"]
    else:
        names = [f'"{name}"' for name in [*versions, "default"]]
    for name in [", ".join(names)] if kind == "target_clones" else names:
        print(f"__attribute__(({kind}({name}))) {head} {body(index)}")
    if kind == "cpu_specific":
        print(f"__attribute__((cpu_dispatch({', '.join(names)}))) {head};")


COUNT = 40
print('#include "bare.h"')
common = [version_set() for _ in range(3)]
for number in range(COUNT):
    define(number, *(chance.choice(common) if chance.random() < 0.5 else version_set()))
print("__attribute__((noinline)) void call_all(void) {")
print(
    *(f"  print(f{number}(next_random()));" for number in range(COUNT)), "}", sep="\n"
)
if not features:
    print("int main(void) { call_all(); }")
    sys.exit()
print(RUNTIMES[target], RESOLVE, "int main(void) {", sep="\n")
for subset in range(1 << len(features)):
    chosen = [
        bits for index, bits in enumerate(features.values()) if subset >> index & 1
    ]
    mask = sum({1 << bit for bits in chosen for bit in bits})
    print(f"  SET({mask % 2**64}u, {mask >> 64}), resolve(), call_all();")
print("  return 0;\n}")
