//! Values from outside a loop that decide whether it can be vectorized, so that it is worth a
//! version for each of their usual values.

use super::lift::{Lifted, Version};
use itertools::Itertools;
use rvtti_ffi::flow::Loop;
use rvtti_ffi::ir::{Block, Value};
use rvtti_ffi::pass::PassContext;
use rvtti_lanes::Carried;

fn is_from_outside(value: Value, cycle: Loop) -> bool {
    !value.is_constant() && value.block().is_none_or(|block| !cycle.contains(block))
}

/// A version for each side with work in it, if the loop branches on one value that never changes.
pub fn of_switch<'ir>(cycle: Loop<'ir>, context: &PassContext) -> Vec<Version<'ir>> {
    let switches = cycle.blocks().filter_map(|block| {
        let condition = block.terminator().branch_condition()?;
        is_from_outside(condition, cycle).then_some((condition, block))
    });
    let switches = switches.collect_vec();
    let Ok(condition) = switches.iter().map(|switch| switch.0).all_equal_value() else {
        return Vec::new();
    };
    let has_work = |side: usize| {
        switches
            .iter()
            .any(|&(_, block)| block.successors().nth(side) != context.post_dominator(block))
    };
    let sides = [(0, 1), (1, 0)].into_iter().filter(|side| has_work(side.0));
    sides.map(|(_, truth)| Version { rows: None, fixed: vec![(condition, truth)] }).collect()
}

/// A version for each likely size of the pixels or frames that a loop like `one` steps through.
pub fn of_record_size<'ir>(one: &Lifted<'ir>, carried: &[Carried]) -> Vec<Version<'ir>> {
    let Some((input, fields @ 2..=4)) = one.region.record_size(carried) else { return Vec::new() };
    let sizes = fields as u64..=fields.next_power_of_two() as u64;
    sizes.map(|size| Version { rows: None, fixed: vec![(one.inputs[input].value, size)] }).collect()
}

/// Whether an instruction copies or fills memory.
pub fn is_copy(instruction: Value) -> bool {
    matches!(instruction.intrinsic(), Some("llvm.memcpy" | "llvm.memset"))
}

/// The one length of the rows that a loop of one block copies or fills.
pub fn row_length(cycle: Loop) -> Option<Value> {
    let copies =
        Block::instructions(cycle.blocks().exactly_one().ok()?).filter(|&call| is_copy(call));
    let length = copies.map(|copy| copy.operand(2)).all_equal_value().ok()?;
    is_from_outside(length, cycle).then_some(length)
}
