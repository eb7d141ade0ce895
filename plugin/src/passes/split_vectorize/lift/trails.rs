//! Carried values that are what the loop loaded some trips ago. LLVM makes such of the neighbours
//! that a filter reads. Lanes get them more cheaply from memory, where they still are.

use super::super::operations::operation_of;
use super::Lifter;
use super::values::{LOOK_BACK, is_linear, locate};
use itertools::Itertools;
use rvtti_ffi::flow::Loop;
use rvtti_ffi::ir::{Block, Opcode, Value};
use rvtti_lanes::{Hints, LaneOp};
use smallvec::smallvec;

/// The most trips that a value trails its load by.
const LONGEST_TRAIL: u32 = 16;
/// The most instructions of a loop, and between a first value's load and the loop.
const MOST_LOOKED_AT: usize = 400;

/// A load, and the extension of it that a value is, if any.
fn as_load(value: Value<'_>) -> Option<(Value<'_>, Option<LaneOp>)> {
    let (load, extension) = match operation_of(value) {
        Some((op @ (LaneOp::ZExt | LaneOp::SExt), operands)) => (operands[0], Some(op)),
        _ => (value, None),
    };
    (load.opcode() == Some(Opcode::LLVMLoad) && load.is_simple_access())
        .then_some((load, extension))
}

/// Whether an address follows from the header's `phi`s and from outside, in at most `depth` steps.
fn is_known_early<'ir>(value: Value<'ir>, cycle: Loop<'ir>, depth: u32) -> bool {
    let Some(block) = value.block().filter(|&block| cycle.contains(block)) else { return true };
    match value.opcode() {
        Some(Opcode::LLVMPHI) => block == cycle.header(),
        _ => {
            depth > 0
                && is_linear(value)
                && value.operands().all(|operand| is_known_early(operand, cycle, depth - 1))
        }
    }
}

/// A value of the loop, as what `load` read this many bytes from where it reads in the current trip.
#[derive(Clone, Copy)]
struct Trail<'ir> {
    load: Value<'ir>,
    extension: Option<LaneOp>,
    distance: i64,
}

impl<'ir> Lifter<'_, 'ir> {
    /// Whether nothing in the loop can write what `load` reads in any trip.
    fn is_never_written(&self, load: Value<'ir>, cycle: Loop<'ir>) -> bool {
        let instructions = || cycle.blocks().flat_map(Block::instructions);
        let uses_scopes =
            instructions().all(|at| at.intrinsic() != Some("llvm.experimental.noalias.scope.decl"));
        let base = |access: Value<'ir>| {
            locate(access.operands().last().expect("an address"), self.module).0
        };
        let leaves_alone = |other: Value<'ir>| match other.opcode() {
            Some(Opcode::LLVMStore) => {
                other.is_simple_access()
                    && !self.context.may_alias([load, other].map(base), [load, other], uses_scopes)
            }
            Some(Opcode::LLVMCall) => operation_of(other).is_some(),
            _ => true,
        };
        instructions().nth(MOST_LOOKED_AT).is_none() && instructions().all(leaves_alone)
    }

    /// Whether `load` would read the same at the end of `entry`.
    fn is_fresh_at(&self, load: Value<'ir>, entry: Block<'ir>) -> bool {
        let before = entry.predecessors().exactly_one().ok();
        let is_near = load.block() == Some(entry) || load.block() == before;
        let own = entry.instructions().filter(|_| load.block() != Some(entry));
        let mut between =
            std::iter::successors(load.next(), |last| last.next()).chain(own).enumerate();
        is_near
            && between.all(|(count, other)| {
                count < MOST_LOOKED_AT && self.context.can_move_past(load, other)
            })
    }

    /// What a `phi` of the header holds in every trip, the first included.
    fn trail(
        &self,
        phi: Value<'ir>,
        cycle: Loop<'ir>,
        latch: Block<'ir>,
        depth: u32,
    ) -> Option<Trail<'ir>> {
        let (first, entry) = phi.incoming().filter(|entry| entry.1 != latch).exactly_one().ok()?;
        let (first, extension) = as_load(first)?;
        let next = phi.incoming_from(latch)?;
        let ahead = match as_load(next) {
            Some((load, extension)) => Trail { load, extension, distance: 0 },
            None if next.opcode() == Some(Opcode::LLVMPHI) && next.block() == phi.block() => {
                self.trail(next, cycle, latch, depth.checked_sub(1)?)?
            }
            None => return None,
        };
        (ahead.extension == extension
            && ahead.load.ty() == first.ty()
            && cycle.contains(ahead.load.block()?))
        .then_some(())?;
        let is_plain = |load: Value<'ir>| self.ty(load.operand(0)).is_some();
        (is_plain(first) && is_plain(ahead.load)).then_some(())?;
        let moves = self
            .context
            .progression(cycle, ahead.load.operand(0))
            .filter(|moves| moves.last.is_none())?;
        let distance = self.context.formula_distance(
            cycle,
            moves.start,
            self.context.formula_of(cycle, first.operand(0))?,
        )?;
        (Some(distance) == ahead.distance.checked_sub(moves.step) && self.is_fresh_at(first, entry))
            .then_some(Trail { distance, ..ahead })
    }

    /// Gives each `phi` that trails a load the value of a load of its own.
    pub(super) fn reload_trails(&mut self, cycle: Loop<'ir>, latch: Block<'ir>) -> Option<()> {
        for phi in cycle.header().phis() {
            let trail = self.trail(phi, cycle, latch, LONGEST_TRAIL);
            let Some(Trail { load, extension, distance }) = trail.filter(|trail| {
                is_known_early(trail.load.operand(0), cycle, LOOK_BACK)
                    && self.is_never_written(trail.load, cycle)
            }) else {
                continue;
            };
            let (loaded, elem) = (self.load_near(load, distance)?, self.ty(phi)?.elem);
            let value = extension
                .map_or(loaded, |op| self.out.region.apply(op, elem, &[loaded], Hints::default()));
            self.values.insert(phi, smallvec![value]);
        }
        Some(())
    }
}
