//! Values that LLVM's passes take for granted, and crash or hang without.

use super::Value;
use rvtti_ffi::tti::Hook;

/// The values that a hook may be given.
pub struct Limit {
    /// Completes "it must be".
    pub text: &'static str,
    pub allows: fn(Value) -> bool,
}

pub fn of(hook: Hook) -> Option<Limit> {
    let _ = hook;
    None
}
