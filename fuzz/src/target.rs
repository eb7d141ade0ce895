//! The machines that inputs are compiled for.

use std::fmt;

use clap::ValueEnum;

/// An instruction set with its vector extensions.
#[derive(Clone, Copy, Debug, Hash, PartialEq, Eq, ValueEnum)]
pub enum Target {
    /// x86-64
    Sse2,
    /// x86-64-v3
    Avx2,
    /// Ice Lake, with 512-bit vectors and VNNI
    Avx512,
    /// NEON with dot products
    Aarch64,
    /// Neoverse V2
    Sve2,
    /// Big-endian NEON
    Aarch64Be,
    /// Cortex-A15 with NEON
    Armv7,
    /// RISC-V with V
    Riscv64,
    /// IBM z14, which is big-endian
    S390x,
}

/// How to compile for a target and run the result.
pub struct Machine {
    /// LLVM's triple.
    pub triple: &'static str,
    /// LLVM's name of the CPU.
    pub cpu: &'static str,
    /// clang's flags for the CPU and its features.
    flags: &'static str,
    /// The command that runs a program; empty for the host.
    pub emulator: &'static str,
}

impl Target {
    /// Its details.
    pub fn machine(self) -> Machine {
        const X86: &str = "x86_64-linux-gnu";
        let (triple, cpu, flags, emulator) = match self {
            Self::Sse2 => (X86, "x86-64", "-march=x86-64", ""),
            Self::Avx2 => (X86, "x86-64-v3", "-march=x86-64-v3", ""),
            Self::Avx512 => {
                (X86, "icelake-server", "-march=icelake-server -mprefer-vector-width=512", "")
            }
            Self::Aarch64 => {
                ("aarch64-linux-gnu", "neoverse-n1", "-mcpu=neoverse-n1", "qemu-aarch64")
            }
            Self::Sve2 => ("aarch64-linux-gnu", "neoverse-v2", "-mcpu=neoverse-v2", "qemu-aarch64"),
            Self::Aarch64Be => {
                ("aarch64_be-linux-gnu", "generic", "-march=armv8-a", "qemu-aarch64_be")
            }
            Self::Armv7 => (
                "armv7-linux-gnueabihf",
                "cortex-a15",
                "-mcpu=cortex-a15 -mfpu=neon-vfpv4",
                "qemu-arm",
            ),
            Self::Riscv64 => (
                "riscv64-linux-gnu",
                "sifive-p470",
                "-march=rv64gcv_zba_zbb -mno-strict-align",
                "qemu-riscv64 -cpu rv64,v=true,vext_spec=v1.0",
            ),
            Self::S390x => ("s390x-linux-gnu", "z14", "-march=z14", "qemu-s390x"),
        };
        Machine { triple, cpu, flags, emulator }
    }

    /// What tells clang to compile for it.
    pub fn clang_flags(self) -> String {
        let Machine { triple, flags, .. } = self.machine();
        format!("--target={triple} {flags}")
    }

    /// Whether its programs run here. qemu has no AVX-512, so x86 code runs on the host or not at all.
    pub fn runs_here(self) -> bool {
        #[cfg(target_arch = "x86_64")]
        match self {
            Self::Avx2 => is_x86_feature_detected!("avx2"),
            Self::Avx512 => is_x86_feature_detected!("avx512vbmi2"),
            _ => true,
        }
        #[cfg(not(target_arch = "x86_64"))]
        !self.machine().emulator.is_empty()
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.to_possible_value().expect("no target is hidden").get_name())
    }
}
