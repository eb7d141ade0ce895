//! One module a pass. Each plans first and edits the IR last.

mod fmv_bypass;

use rvtti_ffi::pass::Pass;

/// Every pass, in the order in which those at one extension point run.
pub const ALL: &[Pass] = &[fmv_bypass::PASS];
