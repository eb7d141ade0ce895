//! The CPU features that a program can test at run time, from LLVM's tables.

use crate::shim::{self, RvttiCpuFeature};

/// One bit of the run-time library's feature set.
#[derive(Clone, Copy, Debug)]
pub struct CpuFeature {
    /// The name in `target-features`, without the sign.
    pub name: &'static str,
    /// Its position in the set.
    pub bit: u32,
    /// The features that every CPU with this one has.
    pub implied: u128,
    /// Whether a function version can ask for it.
    pub names_versions: bool,
}

/// The features of x86, with the levels such as `x86-64-v3`.
pub fn x86() -> Vec<CpuFeature> {
    collect(shim::rvtti_x86_cpu_features)
}

/// The features of AArch64.
pub fn aarch64() -> Vec<CpuFeature> {
    collect(shim::rvtti_aarch64_cpu_features)
}

/// The features of RISC-V.
pub fn riscv() -> Vec<CpuFeature> {
    collect(shim::rvtti_riscv_cpu_features)
}

fn collect(fill: unsafe extern "C" fn(*mut RvttiCpuFeature) -> usize) -> Vec<CpuFeature> {
    let mut raw = Vec::with_capacity(shim::RvttiCpuFeatureLimit as usize);
    // SAFETY: the shim fills at most that many entries, and says how many.
    unsafe {
        let count = fill(raw.as_mut_ptr());
        raw.set_len(count);
    }
    let convert = |raw: RvttiCpuFeature| CpuFeature {
        // SAFETY: the names are in LLVM's static tables.
        name: unsafe { raw.name.as_str() },
        bit: raw.bit,
        implied: u128::from(raw.implied[1]) << 64 | u128::from(raw.implied[0]),
        names_versions: raw.names_versions,
    };
    raw.into_iter().map(convert).collect()
}
