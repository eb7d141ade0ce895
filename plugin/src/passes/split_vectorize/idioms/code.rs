//! Writes an idiom's skeleton ahead of its loop. Trips are numbered from zero, as `i64`s.

use super::super::emit::Emitter;
use super::super::steps::Meeting;
use super::super::{DONE, Vectorizer};
use super::{Role, Shape, Vectors};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use rvtti_ffi::ir::{Block, Builder, Context, IntPredicate, Opcode, Value};
use rvtti_lanes::target::Family;

pub struct Code<'a, 'ir> {
    pub shape: &'a Shape<'ir>,
    pub types: Context<'ir>,
    pub family: Family,
    /// The unfinished block that is being written.
    pub block: Block<'ir>,
    /// The unfinished block that computes `starts` and `limits`.
    setup: Block<'ir>,
    /// The block that starts the original loop.
    pub original: Block<'ir>,
    /// The values of the header's `phi`s in trip 0.
    pub initial: Vec<Value<'ir>>,
    starts: Vec<Option<Value<'ir>>>,
    limits: Vec<Value<'ir>>,
}

impl<'a, 'ir> Code<'a, 'ir> {
    /// Cuts the way into the loop, and starts to write there.
    pub fn new(vectorizer: &Vectorizer<'_, 'ir>, shape: &'a Shape<'ir>) -> Option<Self> {
        let (context, cycle, header) = (vectorizer.context, shape.cycle, shape.blocks[0]);
        let block = context.make_preheader(cycle)?;
        let old = block.instructions().tuple_windows().last().map(|(last, _terminator)| last);
        let expand = |formula| context.expand_formula(cycle, formula);
        let starts = shape.streams.iter().map(|stream| stream.start.map(expand)).collect();
        let limits = shape.limits.iter().copied().unique().map(expand).collect();
        context.close_loop(cycle);
        shape.latch().terminator().set_loop_option("llvm.loop.isvectorized", Some(1));
        let instructions = shape.blocks.iter().flat_map(|block| block.instructions());
        instructions.filter(|at| at.is_simple_access()).for_each(|access| access.mark(DONE));

        let original = block.split_edge(header);
        let new = old.map_or(block.instructions().next(), Value::next);
        let setup = std::iter::successors(new, |at| at.next())
            .find(|at| at.opcode() != Some(Opcode::LLVMPHI))
            .expect("a block has a terminator")
            .split_block();
        [block, setup].iter().for_each(|block| block.terminator().erase());
        let initial = header.phis().filter_map(|phi| phi.incoming_from(original)).collect();
        let (types, family) = (header.function().module().context(), vectorizer.machine.family);
        Some(Self { shape, types, family, block, setup, original, initial, starts, limits })
    }

    /// Computes the streams' addresses, and gives the least of the loop's limits.
    pub fn set_up(&mut self) -> Value<'ir> {
        self.builder().jump(self.setup);
        self.block = self.setup;
        let limits = self.limits.iter().map(|&limit| self.builder().freeze(limit));
        limits.reduce(|a, b| self.min(a, b)).unwrap_or(self.number(-1))
    }

    pub fn builder(&self) -> Builder<'ir> {
        let builder = Builder::at_end(self.block);
        builder.locate_at(self.shape.streams[0].loads[0].value);
        builder
    }

    pub fn number(&self, number: i64) -> Value<'ir> {
        self.types.int(64).constant(number as u64)
    }

    pub fn binary(&self, opcode: Opcode, a: Value<'ir>, b: Value<'ir>) -> Value<'ir> {
        self.builder().binary(opcode, a, b)
    }

    /// An operation on an integer and a constant.
    pub fn with(&self, opcode: Opcode, a: Value<'ir>, b: i64) -> Value<'ir> {
        self.binary(opcode, a, a.ty().constant(b as u64))
    }

    pub fn add(&self, a: Value<'ir>, b: Value<'ir>) -> Value<'ir> {
        self.binary(Opcode::LLVMAdd, a, b)
    }

    pub fn plus(&self, a: Value<'ir>, b: i64) -> Value<'ir> {
        self.with(Opcode::LLVMAdd, a, b)
    }

    /// An intrinsic whose result is like its first argument.
    pub fn call(&self, name: &str, args: &[Value<'ir>]) -> Value<'ir> {
        self.builder().call_intrinsic(name, args[0].ty(), args)
    }

    pub fn min(&self, a: Value<'ir>, b: Value<'ir>) -> Value<'ir> {
        self.call("llvm.umin", &[a, b])
    }

    /// `a < b`, unsigned.
    pub fn less(&self, a: Value<'ir>, b: Value<'ir>) -> Value<'ir> {
        self.builder().icmp(IntPredicate::LLVMIntULT, a, b)
    }

    /// `a <= b`, unsigned.
    pub fn at_most(&self, a: Value<'ir>, b: Value<'ir>) -> Value<'ir> {
        self.builder().icmp(IntPredicate::LLVMIntULE, a, b)
    }

    /// An integer, zero-extended, or a pointer, as an `i64`.
    pub fn widen(&self, value: Value<'ir>) -> Value<'ir> {
        let is_int = value.ty().int_bits().is_some();
        let opcode = if is_int { Opcode::LLVMZExt } else { Opcode::LLVMPtrToInt };
        self.builder().cast(opcode, value, self.types.int(64))
    }

    /// How far an index is below a length, as an `i64`.
    pub fn room_below(&self, length: Value<'ir>, index: Value<'ir>) -> Value<'ir> {
        let both = [length, index].map(|value| self.widen(self.builder().freeze(value)));
        self.call("llvm.usub.sat", &both)
    }

    /// What a `phi` of the header holds in trip 0.
    pub fn initially(&self, phi: Value<'ir>) -> Value<'ir> {
        phi.incoming_from(self.original).expect("the way in")
    }

    /// An integer or pointer after `count` steps.
    pub fn stepped(&self, start: Value<'ir>, count: Value<'ir>, step: i64) -> Value<'ir> {
        let gone = self.with(Opcode::LLVMMul, count, step);
        match start.ty().int_bits() {
            Some(_) => self.add(start, self.builder().cast(Opcode::LLVMTrunc, gone, start.ty())),
            None => self.builder().offset(start, gone),
        }
    }

    /// The address `offset` bytes into a stream in a trip.
    pub fn address(&self, stream: usize, trip: Value<'ir>, offset: i64) -> Value<'ir> {
        let start = self.starts[stream].expect("a stream of the source");
        let moved = self.stepped(start, trip, self.shape.streams[stream].step);
        self.builder().offset(moved, self.number(offset))
    }

    /// The header's values in `trip`, with those of `others` where the trip does not tell. If any
    /// trail a load, the trip before must have run.
    pub fn state_at(&self, trip: Value<'ir>, others: &[Value<'ir>]) -> Vec<Value<'ir>> {
        let value = |(at, &(phi, role)): (usize, &(Value<'ir>, Role))| match role {
            Role::Steps(step) => self.stepped(self.initial[at], trip, step),
            Role::Trails => {
                let (stream, load) = self.shape.member(phi).expect("it trails a stream");
                self.builder().load(phi.ty(), self.address(stream, trip, load.offset), 1)
            }
            Role::Other => others[at],
        };
        self.shape.phis.iter().enumerate().map(value).collect()
    }

    /// The outputs of `vectors` from `trip` on. The streams in `staged` are read elsewhere.
    pub fn run(
        &self,
        vectors: &Vectors<'ir>,
        trip: Value<'ir>,
        staged: &[(usize, Value<'ir>)],
    ) -> Vec<Value<'ir>> {
        let streams = self.shape.streams.len();
        let input = |index: usize| match index.checked_sub(streams) {
            None => Some(match staged.iter().find(|stage| stage.0 == index) {
                Some(stage) => stage.1,
                None => self.address(index, trip, 0),
            }),
            Some(at) => match self.shape.phis.get(at)?.1 {
                Role::Steps(step) => Some(self.stepped(self.initial[at], trip, step)),
                _ => None,
            },
        };
        Emitter::new(self.block, &vectors.lifted, self.family).body(&vectors.plan.program, &input)
    }

    /// A new place to come to, with values like these.
    pub fn meeting(&self, like: &[Value<'ir>]) -> Meeting<'ir> {
        Meeting::new(self.original, like)
    }

    /// Ends the block with a jump.
    pub fn jump(&self, to: &Meeting<'ir>, state: &[Value<'ir>]) -> Value<'ir> {
        to.arrive(self.block, state);
        self.builder().jump(to.block)
    }

    /// Goes to `to` if `condition` holds, and writes on where it does not.
    pub fn jump_if(
        &mut self,
        condition: Value<'ir>,
        to: &Meeting<'ir>,
        state: &[Value<'ir>],
    ) -> Value<'ir> {
        let otherwise = self.original.insert_before();
        to.arrive(self.block, state);
        let branch = self.builder().branch(condition, to.block, otherwise);
        self.block = otherwise;
        branch
    }

    /// Goes on in a block that others can come to as well, such as the start of a loop.
    pub fn enter(&mut self, state: &[Value<'ir>]) -> Meeting<'ir> {
        let start = self.meeting(state);
        self.jump(&start, state);
        self.block = start.block;
        start
    }

    /// Goes back to the start of a loop while `condition` holds.
    pub fn repeat_if(&mut self, condition: Value<'ir>, start: &Meeting<'ir>, state: &[Value<'ir>]) {
        seal(self.jump_if(condition, start, state));
    }

    /// Leaves all trips to the original loop if `condition` holds.
    pub fn give_up_if(&mut self, condition: Value<'ir>) {
        self.jump_if(condition, &Meeting { block: self.original, state: Vec::new() }, &[]);
    }

    /// The same if the loop's `last` trip comes before `fewest`. Only short loops notice a taken
    /// branch, so theirs is the straight way.
    pub fn give_up_if_short(&mut self, last: Value<'ir>, fewest: i64) {
        let block = self.block;
        self.give_up_if(self.less(last, self.number(fewest)));
        block.terminator().set_odds(2);
    }

    /// A copy of one trip, which leaves the loop as the original does. Gives the next state.
    pub fn trip(&mut self, state: &[Value<'ir>]) -> Vec<Value<'ir>> {
        let (shape, header) = (self.shape, self.shape.blocks[0]);
        let mut copies: FxHashMap<_, _> =
            shape.phis.iter().map(|phi| phi.0).zip(state.iter().copied()).collect();
        let mut blocks = FxHashMap::from_iter([(header, self.block)]);
        blocks.extend(shape.blocks[1..].iter().map(|&old| (old, self.original.insert_before())));
        self.block = self.original.insert_before();
        let copy_of = |copies: &FxHashMap<_, _>, old| copies.get(&old).copied().unwrap_or(old);
        for &old in &shape.blocks {
            let builder = Builder::at_end(blocks[&old]);
            for phi in old.phis().filter(|_| old != header) {
                let copy = builder.phi(phi.ty());
                for (value, from) in phi.incoming() {
                    copy.add_incoming(copy_of(&copies, value), blocks[&from]);
                }
                copies.insert(phi, copy);
            }
            for instruction in old.instructions().skip(old.phis().count()) {
                let copy = builder.copy(instruction);
                for (index, operand) in instruction.operands().enumerate() {
                    copies.get(&operand).inspect(|&&new| copy.set_operand(index, new));
                }
                copies.insert(instruction, copy);
            }
            for (index, next) in old.successors().enumerate() {
                let inner = if next == header { Some(&self.block) } else { blocks.get(&next) };
                blocks[&old].terminator().set_successor(index, *inner.unwrap_or(&next));
                for phi in next.phis().filter(|_| inner.is_none()) {
                    let value = phi.incoming_from(old).expect("an edge has an entry");
                    phi.add_incoming(copy_of(&copies, value), blocks[&old]);
                }
            }
        }
        shape.phis.iter().map(|phi| copy_of(&copies, shape.next(phi.0))).collect()
    }

    /// Ends with a copy of the loop. The original keeps its known start, and so its speed.
    pub fn finish_from(mut self, state: &[Value<'ir>]) {
        let start = self.enter(state);
        let next = self.trip(&start.state);
        seal(self.jump(&start, &next));
    }
}

/// Keeps later passes from copying the loop that `branch` closes.
pub fn seal(branch: Value) {
    branch.set_loop_option("llvm.loop.isvectorized", Some(1));
    branch.set_loop_option("llvm.loop.unroll.disable", None);
}
