//! A quick look at a function for the places that are worth lifting. Most code has none.
//!
//! No region goes across a call, or into or out of a long loop, so the function is cut into stretches
//! there. A stretch is promising if it has runs of alike accesses, or a short loop that walks through
//! memory.

use super::lift::{MOST_UNROLLED_TRIPS, is_call, is_dead_end, locate};
use super::versions::is_copy;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use rvtti_ffi::flow::Loop;
use rvtti_ffi::ir::{Block, Module, Opcode, Type, TypeKind, Value};
use rvtti_ffi::pass::PassContext;

/// Accesses to integers that make a run, and that make a stretch promising.
const LEAST_RUN: usize = 4;
const LEAST_IN_RUNS: usize = 8;

/// LLVM goes through every branch above a loop to count its trips. So after this many loops, only those
/// with a constant limit may be short.
const MOST_COUNTED: usize = 100;

fn has_constant_limit(cycle: Loop) -> bool {
    let latches = cycle.header().predecessors().filter(|&block| cycle.contains(block));
    let mut tests = latches.filter_map(|latch| latch.terminator().branch_condition());
    tests.any(|test| test.opcode() == Some(Opcode::LLVMICmp) && test.operand(1).is_constant())
}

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

/// The places that are worth a closer look.
#[derive(Default)]
pub struct Survey<'ir> {
    /// The blocks in which a region may start.
    pub starts: FxHashSet<Block<'ir>>,
    /// The headers of loops that walk through memory.
    pub headers: FxHashSet<Block<'ir>>,
}

impl<'ir> Survey<'ir> {
    /// Looks at the blocks of a function, which come in `order`.
    pub fn of(order: &[Block<'ir>], context: &PassContext) -> Self {
        let module = order[0].function().module();
        let calling = order.iter().filter(|&&block| block.instructions().any(is_call));
        let calling_loops: FxHashSet<_> =
            calling.filter_map(|&block| context.loop_of(block)).collect();
        let mut long_loops = FxHashMap::default();
        let mut is_long = |cycle: &Loop<'ir>| {
            let is_late = long_loops.len() >= MOST_COUNTED;
            *long_loops.entry(*cycle).or_insert_with(|| {
                calling_loops.contains(cycle)
                    || is_late && !has_constant_limit(*cycle)
                    || context.most_trips(*cycle).is_none_or(|trips| trips > MOST_UNROLLED_TRIPS)
            })
        };
        let (mut survey, mut stretch, mut inside) = (Self::default(), Stretch::default(), None);
        for &block in order.iter().filter(|&&block| !is_dead_end(block) || block == order[0]) {
            let around = std::iter::successors(context.loop_of(block), |inner| inner.parent());
            let long = around.clone().find(&mut is_long);
            if std::mem::replace(&mut inside, long) != long {
                survey.end(&mut stretch);
            }
            stretch.blocks.push(block);
            let cycle = context.loop_of(block).filter(|cycle| !calling_loops.contains(cycle));
            for instruction in block.instructions() {
                if is_call(instruction) {
                    survey.end(&mut stretch);
                    stretch.blocks.push(block);
                } else if is_copy(instruction) {
                    survey.headers.extend(cycle.map(|cycle| cycle.header()));
                } else if instruction.is_simple_access() {
                    let is_store = instruction.opcode() == Some(Opcode::LLVMStore);
                    let value = if is_store { instruction.operand(0) } else { instruction };
                    let (base, offset) = locate(instruction.operand(is_store.into()), module);
                    if cycle.is_some() && (offset.is_none() || is_advanced(base, module)) {
                        stretch.has_walk |= cycle != long;
                        survey.headers.extend(around.clone().map(|cycle| cycle.header()));
                    }
                    if !value.is_constant() && value.ty().kind() != TypeKind::LLVMPointerTypeKind {
                        stretch
                            .accesses
                            .entry((base, value.ty(), is_store))
                            .or_default()
                            .push(offset);
                    }
                }
            }
        }
        survey.end(&mut stretch);
        survey
    }

    fn end(&mut self, stretch: &mut Stretch<'ir>) {
        let stretch = std::mem::take(stretch);
        if stretch.is_promising() {
            self.starts.extend(stretch.blocks);
        }
    }
}
