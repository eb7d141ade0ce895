//! Puts vector steps in front of a loop. Each step does some trips if enough remain and its guard
//! passes, and hands the loop's state on to the next; the original loop comes last.

use super::Vectorizer;
use super::emit::Emitter;
use super::lift::Lifted;
use crate::bisect::allows_rewrite;
use itertools::Itertools;
use rvtti_ffi::flow::Loop;
use rvtti_ffi::ir::{Block, Builder, IntPredicate, Opcode, TypeKind, Value};
use rvtti_lanes::{Across, LaneOp, Op, Plan, Program};
use std::rc::Rc;

/// A loop with one latch and a trip count.
pub struct Counted<'ir> {
    pub cycle: Loop<'ir>,
    pub latch: Block<'ir>,
    /// The latch's edge out of the loop, or else another.
    pub exit: (Block<'ir>, Block<'ir>),
    /// The values that are used after the loop.
    pub results: Vec<Value<'ir>>,
    /// Whether steps can do the last trip. It is the original's if the loop can leave early, or if
    /// more than the carried values is used afterwards.
    pub can_finish: bool,
}

impl<'ir> Counted<'ir> {
    pub fn new(cycle: Loop<'ir>, latch: Block<'ir>) -> Option<Self> {
        let edges =
            cycle.blocks().flat_map(|block| block.successors().map(move |next| (block, next)));
        let exits = edges.filter(|edge| !cycle.contains(edge.1)).collect_vec();
        let exit = *exits.iter().find(|edge| edge.0 == latch).or(exits.first())?;
        let is_outside = |user: Value| !user.block().is_some_and(|block| cycle.contains(block));
        let results = cycle
            .blocks()
            .flat_map(Block::instructions)
            .filter(|value| value.users().any(is_outside))
            .collect_vec();
        let is_carried = |value: &Value<'ir>| {
            cycle.header().phis().any(|phi| phi.incoming_from(latch) == Some(*value))
        };
        let can_finish = exits == [(latch, exit.1)] && results.iter().all(is_carried);
        Some(Self { cycle, latch, exit, results, can_finish })
    }
}

/// Vector code for some trips at once.
pub struct Step<'ir> {
    pub trips: usize,
    pub lifted: Rc<Lifted<'ir>>,
    pub plan: Plan,
    /// Whether it is a loop itself, or runs at most once.
    pub repeats: bool,
}

/// The values of the header's `phi`s, and then the number of trips that remain.
type State<'ir> = Vec<Value<'ir>>;

/// A block that control comes to from several places, each with its own state.
pub struct Meeting<'ir> {
    pub block: Block<'ir>,
    pub state: State<'ir>,
}

impl<'ir> Meeting<'ir> {
    pub fn new(before: Block<'ir>, like: &[Value<'ir>]) -> Self {
        let block = before.insert_before();
        Self {
            block,
            state: like.iter().map(|value| Builder::at_end(block).phi(value.ty())).collect(),
        }
    }

    pub fn arrive(&self, from: Block<'ir>, state: &[Value<'ir>]) {
        self.state.iter().zip(state).for_each(|(phi, &value)| phi.add_incoming(value, from));
    }
}

/// What carried value `index` is after some `runs` of `program`, if each adds one constant to it.
/// The loop then does not have to keep it up to date.
fn after_runs<'ir>(
    emitter: &Emitter<'_, 'ir>,
    program: &Program,
    index: usize,
    start: Value<'ir>,
    runs: Value<'ir>,
) -> Option<Value<'ir>> {
    let (next, builder) = (&program[program.outputs[index]], &emitter.builder);
    let (Op::Offset | Op::Lane(LaneOp::Add), &[old, step]) = (&next.op, &next.args[..]) else {
        return None;
    };
    let &[Some(bits)] = program.constant(step).filter(|_| program[old].op == Op::Input(index))?
    else {
        return None;
    };
    let ty = emitter.ty(program[step].ty);
    let resize =
        if runs.ty().int_bits() < ty.int_bits() { Opcode::LLVMZExt } else { Opcode::LLVMTrunc };
    let distance =
        builder.binary(Opcode::LLVMMul, builder.cast(resize, runs, ty), ty.constant(bits));
    Some(match next.op {
        Op::Offset => builder.offset(start, distance),
        _ => builder.binary(Opcode::LLVMAdd, start, distance),
    })
}

impl<'ir> Vectorizer<'_, 'ir> {
    /// Puts the steps in front of the loop, whose handle is no good afterwards.
    pub(super) fn add_steps(&mut self, counted: &Counted<'ir>, steps: &[Step<'ir>]) -> Option<()> {
        let Counted { cycle, latch, exit, ref results, can_finish } = *counted;
        allows_rewrite(self.context, latch.terminator()).then_some(())?;
        let (preheader, header) = (self.context.make_preheader(cycle)?, cycle.header());
        let repeats = self.context.expand_repeats(cycle);
        if let Some(done) = self.rewrite_loop([preheader, header], repeats, steps, can_finish) {
            Builder::at_end(done.block).jump(latch.split_edge(exit.1));
            let carried = steps[0].lifted.outputs.iter().zip(&done.state).unique_by(|pair| pair.0);
            for (old, &new) in carried.filter(|pair| results.contains(pair.0)) {
                old.add_definitions(&[(new, done.block)]);
            }
        }
        self.finish_rewrite();
        Some(())
    }

    /// Puts the steps between the preheader and the header. If they `can_finish` the loop, gives
    /// the unfinished block that control then comes to.
    fn rewrite_loop(
        &self,
        [preheader, header]: [Block<'ir>; 2],
        repeats: Value<'ir>,
        steps: &[Step<'ir>],
        can_finish: bool,
    ) -> Option<Meeting<'ir>> {
        let rest = preheader.split_edge(header);
        preheader.terminator().erase();
        let builder = Builder::at_end(preheader);
        let mut state: State = header.phis().filter_map(|phi| phi.incoming_from(rest)).collect();
        state.push(builder.binary(
            Opcode::LLVMAdd,
            repeats,
            repeats.ty().constant(can_finish.into()),
        ));
        let done = can_finish.then(|| Meeting::new(rest, &state));
        let (mut block, original) = (preheader, Meeting::new(rest, &state));
        // A loop too short for any step skips them all at once.
        if let [_, _, .., last] = steps
            && last.trips >= 4
        {
            let remaining = state[state.len() - 1];
            let fewest = remaining.ty().constant(last.trips as u64);
            let is_short = builder.icmp(IntPredicate::LLVMIntULT, remaining, fewest);
            block = original.block.insert_before();
            builder.branch(is_short, original.block, block);
            original.arrive(preheader, &state);
        }
        for step in steps {
            let next = Meeting::new(rest, &state);
            let (last, after) = self.emit_step(step, block, &state, &next);
            let (builder, remaining) = (Builder::at_end(last), after[after.len() - 1]);
            next.arrive(last, &after);
            match &done {
                Some(done) => {
                    builder.branch(
                        builder.icmp(IntPredicate::LLVMIntEQ, remaining, remaining.ty().zero()),
                        done.block,
                        next.block,
                    );
                    done.arrive(last, &after);
                }
                None => _ = builder.jump(next.block),
            }
            (block, state) = (next.block, next.state);
        }
        Builder::at_end(block).jump(original.block);
        original.arrive(block, &state);
        Builder::at_end(original.block).jump(rest);
        for (phi, &value) in header.phis().zip(&original.state) {
            phi.set_operand(
                phi.incoming().position(|entry| entry.1 == rest).expect("the way in"),
                value,
            );
        }
        done
    }

    /// Ends `block` with a step that is skipped, to `skip`, if too few trips remain or its guard
    /// fails. Gives the unfinished block after the step, and the state there.
    fn emit_step(
        &self,
        step: &Step<'ir>,
        block: Block<'ir>,
        state: &[Value<'ir>],
        skip: &Meeting<'ir>,
    ) -> (Block<'ir>, State<'ir>) {
        let (Step { lifted, plan, .. }, family) = (step, self.machine.family);
        let (remaining, carried) = state.split_last().expect("a count");
        let trips = remaining.ty().constant(step.trips as u64);
        let [guard, entry] = [(); 2].map(|()| skip.block.insert_before());
        let builder = Emitter::new(block, lifted, family).builder;
        builder.branch(
            builder.icmp(IntPredicate::LLVMIntUGE, *remaining, trips),
            guard,
            skip.block,
        );
        skip.arrive(block, state);
        let emitter = Emitter::new(guard, lifted, family);
        let runs = emitter.builder.binary(Opcode::LLVMUDiv, *remaining, trips);
        let rest = emitter.builder.binary(Opcode::LLVMURem, *remaining, trips);
        if let Some(tests) = &plan.guard {
            let more = emitter.builder.binary(Opcode::LLVMSub, runs, runs.ty().constant(1));
            let word = self.function.module().context().int(self.function.module().pointer_bits());
            let more = emitter.builder.cast(Opcode::LLVMTrunc, more, word);
            let input = |index: usize| {
                if index == lifted.inputs.len() { Some(more) } else { carried.get(index).copied() }
            };
            skip.arrive(emitter.guard(guard, tests, &input, [entry, skip.block]), state);
        } else {
            emitter.builder.jump(entry);
        }

        let emitter = Emitter::new(entry, lifted, family);
        let vector_of = |output: usize| plan.program[plan.program.outputs[output]].ty;
        let mut start = state.to_vec();
        // A carried value may start as poison, if a choice replaces it before it is used.
        for value in start[..carried.len()].iter_mut().filter(|_| lifted.speculates) {
            if value.ty().kind() != TypeKind::LLVMPointerTypeKind {
                *value = emitter.builder.freeze(*value);
            }
        }
        for accumulator in &plan.accumulators {
            let (ty, first) = (vector_of(accumulator.output), start[accumulator.input]);
            let filler = if matches!(accumulator.op, LaneOp::Add | LaneOp::Xor) {
                first.ty().zero()
            } else {
                first
            };
            start[accumulator.input] = emitter.shuffle(
                &[first, filler],
                &(0..ty.lanes).map(|lane| Some(lane.min(1))).collect_vec(),
            );
        }
        // The body counts its trips up from zero, so that the count can serve as the index.
        let end = emitter.builder.binary(Opcode::LLVMSub, *remaining, rest);
        start[carried.len()] = trips.ty().zero();
        let body = Meeting::new(skip.block, &start);
        emitter.builder.jump(body.block);
        body.arrive(entry, &start);
        let emitter = Emitter::new(body.block, lifted, family);
        let mut after =
            emitter.body(&plan.program, &|index| body.state[..carried.len()].get(index).copied());
        if !step.repeats {
            after.push(emitter.builder.binary(Opcode::LLVMSub, *remaining, trips));
            return (body.block, after);
        }
        let count = emitter.builder.binary(Opcode::LLVMAdd, body.state[carried.len()], trips);
        after.push(count);
        let last = skip.block.insert_before();
        let goes_on = emitter.builder.icmp(IntPredicate::LLVMIntNE, count, end);
        let back = emitter.builder.branch(goes_on, body.block, last);
        back.set_loop_option("llvm.loop.isvectorized", Some(1));
        back.set_loop_option("llvm.loop.unroll.runtime.disable", None);
        body.arrive(body.block, &after);
        let emitter = Emitter::new(last, lifted, family);
        after[carried.len()] = rest;
        for (index, value) in after[..carried.len()].iter_mut().enumerate() {
            *value =
                after_runs(&emitter, &plan.program, index, start[index], runs).unwrap_or(*value);
        }
        for accumulator in &plan.accumulators {
            let (ty, output) = (vector_of(accumulator.output), accumulator.output);
            after[output] = emitter.across(
                Across::Reduce(accumulator.op),
                ty.elem.times(1),
                ty,
                &[after[output]],
            );
        }
        (last, after)
    }
}
