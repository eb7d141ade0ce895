//! What the idioms need to know of an innermost loop: how its values step, and why it ends.

use super::super::operations::{operation_of, ty_of};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use rvtti_ffi::evolution::Formula;
use rvtti_ffi::flow::Loop;
use rvtti_ffi::ir::{Block, Opcode, Value};
use rvtti_ffi::pass::PassContext;
use rvtti_lanes::{IntTest, LaneOp};

/// The most instructions and `switch` cases in a loop. The idioms make several copies of them.
const LARGEST_LOOP: usize = 80;
/// The most bytes that a stream moves by in a trip, or that its loads lie apart.
const WIDEST_STEP: u64 = 32;

/// Loads at constant distances from each other, which move by `step` bytes in each trip.
pub struct Stream<'ir> {
    /// The address in trip 0; `None` if the idiom provides the data.
    pub start: Option<Formula<'ir>>,
    pub step: i64,
    pub loads: Vec<Member<'ir>>,
}

/// One load of a stream.
#[derive(Clone, Copy)]
pub struct Member<'ir> {
    /// The load, or a `phi` that holds what a load gave in the trip before.
    pub value: Value<'ir>,
    pub offset: i64,
    pub size: i64,
    /// Whether every complete trip reads it.
    pub is_sure: bool,
}

impl Stream<'_> {
    /// The offsets of the bytes that one trip may read.
    pub fn span(&self) -> std::ops::Range<i64> {
        let spans = self.loads.iter().map(|load| load.offset..load.offset + load.size);
        spans.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).expect("a stream has a load")
    }

    pub fn is_sure(&self) -> bool {
        self.loads.iter().all(|load| load.is_sure)
    }
}

/// What a `phi` of the header holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// An induction variable with this step.
    Steps(i64),
    /// What a stream's load gave in the trip before.
    Trails,
    Other,
}

/// A way out of the loop whose trip is not known ahead.
#[derive(Clone, Copy)]
pub struct Exit<'ir> {
    pub block: Block<'ir>,
    /// A condition and the value of it that leaves; `None` for a `switch`.
    pub test: Option<(Value<'ir>, bool)>,
}

pub struct Shape<'ir> {
    pub cycle: Loop<'ir>,
    /// From the header to the latch, each after those that lead to it.
    pub blocks: Vec<Block<'ir>>,
    pub phis: Vec<(Value<'ir>, Role)>,
    pub streams: Vec<Stream<'ir>>,
    pub stores: Vec<Value<'ir>>,
    pub exits: Vec<Exit<'ir>>,
    /// Trips before the least of these leave only by `exits`, and read where `streams` say.
    pub limits: Vec<Formula<'ir>>,
    /// Whether the loop ends at one of the limits.
    pub is_counted: bool,
}

fn in_order<'ir>(cycle: Loop<'ir>) -> Option<Vec<Block<'ir>>> {
    let (mut order, mut rest) = (vec![cycle.header()], cycle.blocks().skip(1).collect_vec());
    while !rest.is_empty() {
        let is_ready = |block: &Block| block.predecessors().all(|from| order.contains(&from));
        order.push(rest.remove(rest.iter().position(is_ready)?));
    }
    Some(order)
}

/// Whether a trip can be skipped or run twice, as far as this instruction goes.
fn has_no_effect(instruction: Value) -> bool {
    use Opcode::*;
    matches!(
        instruction.opcode(),
        Some(LLVMPHI | LLVMBr | LLVMSwitch | LLVMGetElementPtr | LLVMBitCast | LLVMFreeze)
    ) || matches!(
        instruction.intrinsic(),
        Some("llvm.assume" | "llvm.experimental.noalias.scope.decl")
    ) || operation_of(instruction).is_some()
}

/// The two sides of a condition that is `truth` as soon as one of them is.
fn alternatives(condition: Value<'_>, truth: bool) -> Option<[Value<'_>; 2]> {
    let operand = |index| condition.operand(index);
    match (condition.opcode()?, truth) {
        (Opcode::LLVMOr, true) | (Opcode::LLVMAnd, false) => Some([operand(0), operand(1)]),
        (Opcode::LLVMSelect, true) if operand(1).as_int() == Some(1) => {
            Some([operand(0), operand(2)])
        }
        (Opcode::LLVMSelect, false) if operand(2).as_int() == Some(0) => {
            Some([operand(0), operand(1)])
        }
        _ => None,
    }
}

impl<'ir> Shape<'ir> {
    /// `None` unless the loop is small and innermost, and its only effects are plain stores.
    pub fn of(context: &PassContext, cycle: Loop<'ir>) -> Option<Self> {
        let instructions = || cycle.blocks().flat_map(Block::instructions);
        let is_plain = instructions().nth(LARGEST_LOOP).is_none()
            && cycle.blocks().flat_map(Block::successors).nth(LARGEST_LOOP).is_none()
            && instructions().all(|at| at.is_simple_access() || has_no_effect(at));
        let (blocks, header) = (is_plain.then(|| in_order(cycle))??, cycle.header());
        let is_entered_plainly = header.predecessors().all(|from| {
            let opcode = from.terminator().opcode();
            Some(&from) == blocks.last() || !cycle.contains(from) && opcode == Some(Opcode::LLVMBr)
        });
        is_entered_plainly.then_some(())?;
        let (phis, streams, stores, exits, limits) = Default::default();
        let mut shape =
            Self { cycle, blocks, phis, streams, stores, exits, limits, is_counted: false };
        for block in shape.blocks.clone() {
            let is_sure = context.dominates(block, shape.latch());
            for access in block.instructions().filter(|at| at.is_simple_access()) {
                match access.opcode() {
                    Some(Opcode::LLVMStore) => shape.stores.push(access),
                    _ => _ = shape.add_load(context, access, is_sure),
                }
            }
            shape.add_exits(context, block, is_sure);
        }
        for phi in header.phis() {
            ty_of(phi.ty(), header.function().module()).filter(|ty| !ty.is_vector())?;
            let role = shape.role_of(context, phi);
            shape.phis.push((phi, role));
        }
        (!shape.streams.is_empty()).then_some(shape)
    }

    fn add_load(&mut self, context: &PassContext, load: Value<'ir>, is_sure: bool) -> Option<()> {
        let (pointer, module) = (load.operand(0), self.latch().function().module());
        let ty = ty_of(load.ty(), module).filter(|ty| !ty.is_vector() && ty.elem.bits() >= 8)?;
        ty_of(pointer.ty(), module)?;
        let moves = context.progression(self.cycle, pointer)?;
        (1..=WIDEST_STEP).contains(&moves.step.unsigned_abs()).then_some(())?;
        self.limits.extend(moves.last);
        let member = |offset| Member { value: load, offset, size: ty.bytes() as i64, is_sure };
        for stream in self.streams.iter_mut().filter(|stream| stream.step == moves.step) {
            let distance = context.formula_distance(self.cycle, stream.start?, moves.start);
            if let Some(offset) = distance.filter(|offset| offset.unsigned_abs() <= WIDEST_STEP) {
                stream.loads.push(member(offset));
                return Some(());
            }
        }
        let loads = vec![member(0)];
        self.streams.push(Stream { start: Some(moves.start), step: moves.step, loads });
        Some(())
    }

    fn add_exits(&mut self, context: &PassContext, block: Block<'ir>, is_sure: bool) {
        let Some(side) = block.successors().position(|next| !self.cycle.contains(next)) else {
            return;
        };
        let Some(whole) = block.terminator().branch_condition() else {
            return self.exits.push(Exit { block, test: None });
        };
        let (leaves_if, mut parts, mut next) = (side == 0, vec![whole], 0);
        while let Some(&condition) = parts.get(next) {
            next += 1;
            if let Some(sides) = alternatives(condition, leaves_if).filter(|_| self.has(condition))
            {
                parts.extend(sides.into_iter().filter(|side| !parts.contains(side)).collect_vec());
            } else if let Some(trip) =
                is_sure.then(|| context.leaving_trip(self.cycle, condition, leaves_if)).flatten()
            {
                self.limits.push(trip);
                self.is_counted = true;
            } else if let Some(trip) = context.earliest_meeting(self.cycle, condition, leaves_if) {
                self.limits.push(trip);
            } else {
                self.exits.push(Exit { block, test: Some((condition, leaves_if)) });
            }
        }
    }

    fn role_of(&mut self, context: &PassContext, phi: Value<'ir>) -> Role {
        if let Some(moves) = context.progression(self.cycle, phi).filter(|it| it.last.is_none()) {
            return Role::Steps(moves.step);
        }
        let source = self.next(phi);
        let Some((index, load)) = self.member(source).filter(|_| source.is_simple_access()) else {
            return Role::Other;
        };
        let stream = &mut self.streams[index];
        stream.loads.push(Member { value: phi, offset: load.offset - stream.step, ..load });
        Role::Trails
    }

    pub fn latch(&self) -> Block<'ir> {
        self.blocks[self.blocks.len() - 1]
    }

    /// Whether the loop computes `value`.
    pub fn has(&self, value: Value<'ir>) -> bool {
        value.block().is_some_and(|block| self.blocks.contains(&block))
    }

    /// What a `phi` of the header holds in the next trip.
    pub fn next(&self, phi: Value<'ir>) -> Value<'ir> {
        phi.incoming_from(self.latch()).expect("the latch leads to the header")
    }

    /// The number of the stream that `value` is read from, and where in it.
    pub fn member(&self, value: Value<'ir>) -> Option<(usize, Member<'ir>)> {
        self.streams.iter().enumerate().find_map(|(index, stream)| {
            Some((index, *stream.loads.iter().find(|load| load.value == value)?))
        })
    }

    /// An index and a length, if `exit` is only taken when the one is not below the other.
    pub fn bounds_check(&self, exit: Exit<'ir>) -> Option<(Value<'ir>, Value<'ir>)> {
        let (condition, leaves_if) = exit.test?;
        let (op, operands) = operation_of(condition)?;
        let (index, length) = match (op, leaves_if) {
            (LaneOp::ICmp(IntTest::Ult), false) => (operands[0], operands[1]),
            (LaneOp::ICmp(IntTest::Ule), true) => (operands[1], operands[0]),
            _ => return None,
        };
        (!self.has(length)).then_some((index, length))
    }

    /// The `phi`s of the header that have this role.
    pub fn phis_that(&self, role: Role) -> impl Iterator<Item = Value<'ir>> {
        self.phis.iter().filter(move |phi| phi.1 == role).map(|phi| phi.0)
    }

    pub fn has_trails(&self) -> bool {
        self.phis_that(Role::Trails).next().is_some()
    }

    /// The size of the widest load.
    pub fn widest(&self) -> usize {
        let loads = self.streams.iter().flat_map(|stream| &stream.loads);
        loads.map(|load| load.size as usize).max().expect("there is a stream")
    }

    /// Whether memory is walked from high addresses to low ones.
    pub fn runs_down(&self) -> bool {
        self.streams[0].step < 0
    }

    /// Whether `value` is computed from nothing carried but induction variables.
    pub fn is_fresh(&self, value: Value<'ir>) -> bool {
        let mut fresh: FxHashMap<_, _> =
            self.phis.iter().map(|&(phi, role)| (phi, matches!(role, Role::Steps(_)))).collect();
        for at in self.blocks.iter().flat_map(|block| block.instructions()).skip(self.phis.len()) {
            let is_fresh = at.opcode() != Some(Opcode::LLVMPHI)
                && at.operands().all(|operand| fresh.get(&operand) != Some(&false));
            fresh.insert(at, is_fresh);
        }
        fresh.get(&value) != Some(&false)
    }
}
