//! A CPU's features and scheduling model.

use crate::shim;

pub use shim::RvttiUsage as Usage;

/// One CPU of one target. It is never freed, so make few.
#[derive(Clone, Copy)]
pub struct Subtarget(*const shim::RvttiSubtarget);

// SAFETY: it is immutable, and belongs to no LLVM context.
unsafe impl Send for Subtarget {}
// SAFETY: as for `Send`.
unsafe impl Sync for Subtarget {}

impl Subtarget {
    /// None if the host lacks the target or the CPU. `features` is a `target-features` list.
    pub fn new(triple: &str, cpu: &str, features: &str) -> Option<Self> {
        let raw = llvm!(shim::rvtti_subtarget(triple.into(), cpu.into(), features.into()));
        (!raw.is_null()).then_some(Self(raw))
    }

    /// Whether the CPU has a feature, or one that implies it.
    pub fn has(self, feature: &str) -> bool {
        llvm!(shim::rvtti_subtarget_has(self.0, feature.into()))
    }

    /// What the machine opcode of this name takes, if the scheduling model says.
    pub fn usage(self, opcode: &str) -> Option<Usage> {
        let mut usage = Usage { latency: 0, pressure: [0.0; _] };
        llvm!(shim::rvtti_subtarget_usage(self.0, opcode.into(), &mut usage)).then_some(usage)
    }
}
