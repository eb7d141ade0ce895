//! One module a pass. Each plans first and edits the IR last.

use rvtti_ffi::pass::Pass;

/// Every pass, in the order in which those at one extension point run.
pub const ALL: &[Pass] = &[];
