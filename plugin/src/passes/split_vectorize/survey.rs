//! A quick look at a function for the places that are worth lifting. Most code has none.
//!
//! No region goes across a call, so the function is cut into stretches without one. A stretch is
//! promising if it has runs of alike accesses, or a loop that walks through memory.

use super::lift::{is_call, is_dead_end, locate};
use super::versions::is_copy;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use rvtti_ffi::ir::{Block, Module, Opcode, Type, TypeKind, Value};
use rvtti_ffi::pass::PassContext;

/// Accesses to integers that make a run, and that make a stretch promising.
const LEAST_RUN: usize = 4;
const LEAST_IN_RUNS: usize = 8;

/// The accesses of one stretch, by base, type and whether they store.
#[derive(Default)]
struct Stretch<'ir> {
    blocks: Vec<Block<'ir>>,
    /// Each has its offset, if that is constant.
    accesses: FxHashMap<(Value<'ir>, Type<'ir>, bool), Vec<Option<i64>>>,
    has_walk: bool,
}

/// Whether a pointer is advanced from one trip of a loop to the next.
fn is_advanced<'ir>(pointer: Value<'ir>, module: Module<'ir>) -> bool {
    pointer.opcode() == Some(Opcode::LLVMPHI)
        && pointer.incoming().any(|(next, _)| locate(next, module).0 == pointer)
}

/// How many of the accesses may be part of a vector of `size` bytes a lane.
fn in_runs(offsets: &[Option<i64>], size: u64) -> usize {
    let known = offsets.iter().flatten().sorted_unstable().dedup().collect_vec();
    let runs = known.chunk_by(|a, b| a.abs_diff(**b) <= 4 * size).map(<[_]>::len);
    let unknown = offsets.iter().filter(|offset| offset.is_none()).count();
    if unknown >= LEAST_RUN - 1 {
        return offsets.len();
    }
    runs.filter(|&length| length >= LEAST_RUN).sum()
}

impl Stretch<'_> {
    fn is_promising(&self) -> bool {
        let places = self.accesses.iter().map(|(&(_, ty, _), offsets)| match ty.int_bits() {
            Some(bits) => in_runs(offsets, u64::from(bits) / 8),
            None if offsets.len() >= 2 || ty.as_vector().is_some() => LEAST_IN_RUNS,
            None => 0,
        });
        self.has_walk || places.sum::<usize>() >= LEAST_IN_RUNS
    }
}

/// The blocks, of all those in `order`, in which a region or a loop of interest may start.
pub fn promising_blocks<'ir>(order: &[Block<'ir>], context: &PassContext) -> FxHashSet<Block<'ir>> {
    let module = order[0].function().module();
    let calling = order.iter().filter(|&&block| block.instructions().any(is_call));
    let calling_loops: FxHashSet<_> = calling.filter_map(|&block| context.loop_of(block)).collect();
    let (mut promising, mut stretch) = (FxHashSet::default(), Stretch::default());
    let mut end = |stretch: Stretch<'ir>| {
        if stretch.is_promising() {
            promising.extend(stretch.blocks);
        }
    };
    let mut headers = Vec::new();
    for &block in order.iter().filter(|&&block| !is_dead_end(block) || block == order[0]) {
        stretch.blocks.push(block);
        let cycle = context.loop_of(block).filter(|cycle| !calling_loops.contains(cycle));
        for instruction in block.instructions() {
            if is_call(instruction) {
                end(std::mem::take(&mut stretch));
                stretch.blocks.push(block);
            } else if is_copy(instruction) {
                headers.extend(cycle.map(|cycle| cycle.header()));
            } else if instruction.is_simple_access() {
                let is_store = instruction.opcode() == Some(Opcode::LLVMStore);
                let value = if is_store { instruction.operand(0) } else { instruction };
                let (base, offset) = locate(instruction.operand(is_store.into()), module);
                if cycle.is_some() && (offset.is_none() || is_advanced(base, module)) {
                    stretch.has_walk = true;
                    let around = std::iter::successors(cycle, |inner| inner.parent());
                    headers.extend(around.map(|cycle| cycle.header()));
                }
                if !value.is_constant() && value.ty().kind() != TypeKind::LLVMPointerTypeKind {
                    stretch.accesses.entry((base, value.ty(), is_store)).or_default().push(offset);
                }
            }
        }
    }
    end(stretch);
    promising.extend(headers);
    promising
}
