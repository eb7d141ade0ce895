//! Checks that the host's LLVM is the one that the shim was compiled against.

use crate::shim;
use std::ffi::CString;

/// The major version of LLVM that this build is for.
const MAJOR: &str = env!("RVTTI_LLVM_MAJOR");

/// The C++ symbols that the shim takes from the host. They are weak, so a missing one is null.
const IMPORTS: &str = include_str!(concat!(env!("OUT_DIR"), "/imports.txt"));

/// Ends the process with a message unless the host suits. Some hosts go on without a plugin that
/// fails to load, and some report that as a crash, so the refusal is not left to them.
pub(crate) fn check() {
    if let Some(cause) = mismatch() {
        stop(&cause);
    }
}

/// Ends the compile with an error.
pub(crate) fn stop(cause: &str) {
    // SAFETY: the text outlives the call.
    unsafe { shim::rvtti_stop(cause.into()) }
}

fn mismatch() -> Option<String> {
    let (mut major, mut minor, mut patch) = (0, 0, 0);
    // SAFETY: it only writes the three numbers.
    unsafe { llvm_sys::core::LLVMGetVersion(&mut major, &mut minor, &mut patch) };
    if major.to_string() != MAJOR {
        return Some(format!(
            "this plugin is for LLVM {MAJOR}, but the host has LLVM {major}.{minor}.{patch}; \
             `rvtti doctor` says what to install"
        ));
    }
    let is_missing = |name: &&str| {
        let name = CString::new(*name).expect("a symbol has no NUL");
        // SAFETY: the name is terminated, and the address is not used.
        unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()).is_null() }
    };
    IMPORTS.lines().find(is_missing).map(|name| {
        format!("the host's LLVM lacks {name}; build rvtti with the host's own llvm-config")
    })
}
