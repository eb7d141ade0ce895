//! Command-line options that the plugin adds to its host.

use crate::shim;
use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;

/// An option that takes text.
pub struct HostOption {
    /// The name, without a leading hyphen.
    pub name: &'static str,
    /// Its line in the host's `--help`.
    pub help: &'static str,
}

impl HostOption {
    pub(crate) fn register(&self) {
        // SAFETY: both texts are static.
        unsafe { shim::rvtti_add_option(self.name.into(), self.help.into()) }
    }

    /// What the host's command line gave; empty if nothing.
    pub fn value(&self) -> OsString {
        // SAFETY: the shim gives the option's own string, which is copied at once.
        OsString::from_vec(unsafe { shim::rvtti_option_value(self.name.into()).as_bytes() }.into())
    }
}
