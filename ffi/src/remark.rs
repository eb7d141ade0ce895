//! Optimization remarks: `-Rpass=rvtti`, `-Rpass-missed=rvtti` and optimization records.

use crate::{ir::Value, shim};
use std::ffi::CStr;
use std::fmt::Display;

/// Reports in the name of one pass. A message is formatted only if something listens.
#[derive(Clone, Copy)]
pub struct Remarks(pub(crate) &'static CStr);

impl Remarks {
    /// The name of the pass.
    pub fn pass(self) -> &'static str {
        self.0.to_str().expect("pass names are ASCII")
    }

    /// Says what the pass did at the instruction `at`. `name` identifies the kind of remark.
    pub fn passed(self, at: Value, name: &str, message: impl Display) {
        self.emit(shim::RvttiRemarkPassed, at, name, &message);
    }

    /// Says why the pass left the instruction `at` alone.
    pub fn missed(self, at: Value, name: &str, message: impl Display) {
        self.emit(shim::RvttiRemarkMissed, at, name, &message);
    }

    fn emit(self, kind: shim::RvttiRemarkKind, at: Value, name: &str, message: &dyn Display) {
        let (at, pass) = (at.instruction(), self.0.as_ptr());
        // SAFETY: HANDLE; the pass name is static, and the texts outlive the call.
        unsafe {
            if shim::rvtti_remarks_enabled(at, pass) {
                let message = message.to_string();
                shim::rvtti_remark(kind, at, pass, name.into(), message.as_str().into());
            }
        }
    }
}
