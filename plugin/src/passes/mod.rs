//! One module a pass. Each plans first and edits the IR last.

mod dead_code;
mod fmv_bypass;
mod iv_chain;
mod memcpy_pad;
mod merge_access;
mod shuffle_fold;
mod split_vectorize;

use rvtti_ffi::ir::Function;
use rvtti_ffi::pass::{Pass, Pipeline, Point};

/// Every pass, in the order in which those at one extension point run.
pub const ALL: &[Pass] = &[
    fmv_bypass::PASS,
    split_vectorize::PASS,
    shuffle_fold::PASS,
    merge_access::PASS,
    merge_access::BEFORE_VECTORIZERS,
    memcpy_pad::PASS,
    iv_chain::PASS,
];

/// The place for passes whose work later optimization would undo or misread.
fn last_before_codegen(point: Point, pipeline: Pipeline) -> bool {
    point == Point::FullLtoLast || point == Point::OptimizerLast && !pipeline.before_link
}

/// False under `-Os`, `-Oz` and sanitizers.
fn may_grow_and_reshape_accesses(function: Function) -> bool {
    !function.optimizes_for_size() && !function.is_sanitized()
}
