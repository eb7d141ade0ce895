//! The padding hook, which LLVM lacks.

use super::Target;
use super::facts::Fact;
use rvtti_ffi::ir::Function;
use rvtti_ffi::tti::Hook;

/// What a profile says that a copy of `size` bytes in `function` should be a multiple of.
pub fn memcpy_padding(function: Function, size: u64) -> Option<u64> {
    let facts = vec![("size", Fact::Number(size.try_into().ok()?))];
    Target::get(function, false).rule(Hook::GetMemcpyPadding, &facts)?.answer()?.try_into().ok()
}
