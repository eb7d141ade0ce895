//! Undoes a merge by stock's SLP vectorizer that does harm: two counters updated as one vector.
//!
//! The vector load has to wait whenever one of them was just stored alone, and two adds to memory
//! take no more instructions anyway.

use crate::bisect::allows_rewrite;
use rvtti_ffi::ir::{Builder, Opcode, Value};
use rvtti_ffi::pass::PassContext;

/// Splits `store (load p) + constants, p` of two lanes. Gives the sum, which is then unused.
pub fn split<'ir>(store: Value<'ir>, context: &PassContext) -> Option<Value<'ir>> {
    let (sum, pointer) = (store.operand(0), store.operand(1));
    let (lane, 2) = sum.ty().as_vector()? else { return None };
    let size = lane.int_bits().filter(|bits| matches!(bits, 32 | 64))? / 8;
    (sum.opcode() == Some(Opcode::LLVMAdd)).then_some(())?;
    let (load, steps) = (sum.operand(0), sum.operand(1));
    let steps = [steps.constant_lane(0)?, steps.constant_lane(1)?];
    // Code that was written with vectors has their alignment, or none.
    let is_pair = store.alignment() == size
        && load.opcode() == Some(Opcode::LLVMLoad)
        && load.is_simple_access()
        && load.operand(0) == pointer
        && [load, sum].iter().all(|value| value.users().count() == 1)
        && load.next() == Some(sum)
        && sum.next() == Some(store)
        && context
            .loop_of(store.block()?)
            .is_none_or(|cycle| cycle.option("llvm.loop.isvectorized").is_none());
    (is_pair && allows_rewrite(context, store)).then_some(())?;
    let builder = Builder::before(store);
    let second = builder.offset(pointer, lane.context().int(32).constant(size.into()));
    for (address, step) in [pointer, second].into_iter().zip(steps) {
        let old = builder.load(lane, address, size);
        builder.store(builder.binary(Opcode::LLVMAdd, old, step), address, size);
    }
    context.remarks.passed(store, "SplitCounters", "two counters are updated one by one");
    store.erase();
    Some(sum)
}
