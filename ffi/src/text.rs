//! Text that crosses the boundary.

use crate::shim::RvttiText;
use std::ffi::c_char;

impl From<&str> for RvttiText {
    fn from(text: &str) -> Self {
        Self { data: text.as_ptr().cast(), size: text.len() }
    }
}

impl RvttiText {
    /// # Safety
    /// As for [`borrow`].
    pub(crate) unsafe fn as_bytes<'a>(self) -> &'a [u8] {
        // SAFETY: passed on to the caller.
        unsafe { slice(self.data.cast(), self.size) }
    }

    /// # Safety
    /// As for [`borrow`].
    pub(crate) unsafe fn as_str<'a>(self) -> &'a str {
        // SAFETY: passed on to the caller.
        unsafe { borrow(self.data, self.size) }
    }
}

/// Borrows LLVM's bytes. Text that is not UTF-8 reads as empty: it names nothing we look for.
///
/// # Safety
/// `data` is null or points to `size` bytes that outlive `'a`.
pub(crate) unsafe fn borrow<'a>(data: *const c_char, size: usize) -> &'a str {
    // SAFETY: promised by the caller.
    str::from_utf8(unsafe { slice(data.cast(), size) }).unwrap_or("")
}

/// Borrows one of LLVM's arrays, whose pointer may be null when it is empty.
///
/// # Safety
/// `data` is null or points to `size` elements that outlive `'a`.
pub(crate) unsafe fn slice<'a, T>(data: *const T, size: usize) -> &'a [T] {
    // SAFETY: promised by the caller.
    if data.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(data, size) } }
}
