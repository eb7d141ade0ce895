//! Vectorizes loops whose trip count is known when they start.
//!
//! A vector loop goes in front of the original. Shorter vector steps follow it, each at most once,
//! and the original does the trips that remain, or all that a guard turns away.

use super::emit::Emitter;
use super::lift::{Lifted, lift_trips};
use super::{DONE, Vectorizer, rival};
use itertools::Itertools;
use rvtti_ffi::flow::Loop;
use rvtti_ffi::ir::{Block, Builder, IntPredicate, Opcode, TypeKind, Value};
use rvtti_ffi::scratch::{End, Part};
use rvtti_lanes::{Across, Carried, Declined, LaneOp, Plan};

/// A plan must cost less than this share of what stock's loop does.
const REQUIRED_SHARE: f32 = 0.88;
/// The same for a loop inside another. Rows are often too short for stock's widest step.
const REQUIRED_SHARE_OF_ROWS: f32 = 1.1;
/// The slots that counting and branching add to each trip.
pub const OVERHEAD: f32 = 1.5;
/// A body that costs less than this is done twice in each trip.
const LIGHT_BODY: f32 = 12.0;
/// The most instructions that one vector step stands for.
const MOST_STEPS: usize = 2600;
/// The most steps after the vector loop.
const MOST_TAIL_STEPS: usize = 4;

/// Whether a pragma or an earlier vectorizer has decided how the loop is vectorized.
pub fn is_directed(cycle: Loop) -> bool {
    ["vectorize.enable", "vectorize.width", "interleave.count", "isvectorized", "disable_nonforced"]
        .iter()
        .any(|name| cycle.option(&format!("llvm.loop.{name}")).is_some())
}

/// Vector code for some trips at once.
struct Step<'ir> {
    trips: usize,
    lifted: Lifted<'ir>,
    plan: Plan,
    repeats: bool,
}

/// The values of the header's `phi`s, and then the number of trips that remain.
type State<'ir> = Vec<Value<'ir>>;

/// A block that control comes to from several places, each with its own state.
struct Meeting<'ir> {
    block: Block<'ir>,
    state: State<'ir>,
}

impl<'ir> Meeting<'ir> {
    fn new(before: Block<'ir>, like: &[Value<'ir>]) -> Self {
        let block = before.insert_before();
        Self {
            block,
            state: like.iter().map(|value| Builder::at_end(block).phi(value.ty())).collect(),
        }
    }

    fn arrive(&self, from: Block<'ir>, state: &[Value<'ir>]) {
        self.state.iter().zip(state).for_each(|(phi, &value)| phi.add_incoming(value, from));
    }
}

impl<'ir> Vectorizer<'_, 'ir> {
    /// Tries the loop that `header` starts, if there is one.
    pub(super) fn try_loop(&mut self, header: Block<'ir>) {
        let context = self.context;
        let Some(cycle) = context
            .loop_of(header)
            .filter(|cycle| cycle.header() == header && !self.covered.contains(&header))
        else {
            return;
        };
        let blocks = cycle.blocks().collect_vec();
        let is_innermost = blocks.iter().all(|&block| context.loop_of(block) == Some(cycle));
        if is_directed(cycle) {
            return self.covered.extend(blocks);
        }
        let latch = header.predecessors().filter(|&block| cycle.contains(block)).exactly_one();
        let has_plain_entries =
            header.predecessors().all(|block| block.terminator().opcode() == Some(Opcode::LLVMBr));
        let (Ok(latch), true) = (latch, context.pipeline.loop_vectorize && has_plain_entries)
        else {
            return;
        };
        let Some((one, carried)) =
            lift_trips(self, cycle, latch, 1).filter(|_| context.has_trip_count(cycle))
        else {
            return;
        };
        let at = one.accesses.first().copied().unwrap_or(latch.terminator());
        let outcome = self
            .vectorize_loop(cycle, latch, (&one, &carried), at)
            .inspect_err(|&declined| self.report(at, declined));
        // Vector code in its body would keep stock from vectorizing the loop.
        if outcome.is_ok() || is_innermost {
            self.covered.extend(blocks);
        }
    }

    fn step(
        &self,
        cycle: Loop<'ir>,
        latch: Block<'ir>,
        trips: usize,
        repeats: bool,
    ) -> Result<Step<'ir>, Declined> {
        let (lifted, carried) =
            lift_trips(self, cycle, latch, trips).ok_or(Declined::NothingAlike)?;
        let plan = self.plan(&lifted, repeats.then_some(&carried))?;
        Ok(Step { trips, lifted, plan, repeats })
    }

    fn vectorize_loop(
        &mut self,
        cycle: Loop<'ir>,
        latch: Block<'ir>,
        (one, carried): (&Lifted<'ir>, &[Carried]),
        at: Value<'ir>,
    ) -> Result<(), Declined> {
        let context = self.context;
        let filling = one
            .region
            .trips_per_register(carried, self.machine.isa().register_bytes)
            .ok_or(Declined::NothingAlike)?;
        let most = (MOST_STEPS / one.region.scalar().insts.len())
            .clamp(1, context.most_trips(cycle).map_or(usize::MAX, |trips| trips as usize));
        let mut main = self.step(cycle, latch, filling.min(1 << most.ilog2()), true)?;
        if main.plan.slots < LIGHT_BODY && 2 * main.trips <= most {
            main = self.step(cycle, latch, 2 * main.trips, true).unwrap_or(main);
        }
        let exits = cycle
            .blocks()
            .flat_map(|block| block.successors().map(move |next| (block, next)))
            .filter(|edge| !cycle.contains(edge.1))
            .collect_vec();
        let is_outside = |user: Value| !user.block().is_some_and(|block| cycle.contains(block));
        let results = cycle
            .blocks()
            .flat_map(Block::instructions)
            .filter(|value| value.users().any(is_outside))
            .collect_vec();
        let exit = exits
            .iter()
            .find(|edge| edge.0 == latch)
            .or(exits.first())
            .ok_or(Declined::NothingAlike)?;
        let always_computed = results.iter().copied().filter(|value| {
            value.block().is_some_and(|block| {
                exits
                    .iter()
                    .filter(|edge| edge.1 == exit.1)
                    .all(|edge| context.dominates(block, edge.0))
            })
        });
        let first = cycle.header().instructions().next().expect("a block is not empty");
        let part = Part {
            blocks: cycle.blocks().collect(),
            first,
            end: End::Edge(exit.0, exit.1),
            results: always_computed.collect(),
            locals: one.locals.clone(),
        };

        let (ours, stock) =
            ((main.plan.slots + OVERHEAD) / main.trips as f32, rival::price_trip(self, &part));
        let is_row =
            cycle.parent().is_some() && context.constant_trips(cycle).is_none() && main.trips >= 16;
        if ours >= stock * if is_row { REQUIRED_SHARE_OF_ROWS } else { REQUIRED_SHARE } {
            self.report_rival(at, ours, stock);
            return Ok(());
        }
        // The last trip is the original's if the loop can leave early, or if more than the carried
        // values is used afterwards.
        let can_finish = exits.len() == 1
            && exit.0 == latch
            && results.iter().all(|value| one.outputs.contains(value));
        let left_over =
            context.constant_trips(cycle).map(|trips| trips as usize - usize::from(!can_finish));
        let halves = std::iter::successors(Some(main.trips / 2), |trips| Some(trips / 2))
            .take_while(|&trips| trips > 0);
        let tail = halves
            .take(MOST_TAIL_STEPS)
            .filter(|trips| left_over.is_none_or(|left| left & trips != 0));
        let tail = tail.map_while(|trips| self.step(cycle, latch, trips, false).ok()).collect_vec();
        let steps = [main].into_iter().chain(tail).collect_vec();
        if !steps.iter().all(|step| self.confirms(&step.lifted, &step.plan, at)) {
            return Ok(());
        }
        let preheader = context.make_preheader(cycle).ok_or(Declined::NothingAlike)?;
        let message = format_args!(
            "vectorized a loop, {} trips at a time: each costs {ours:.2}, against {stock:.2}",
            steps[0].trips
        );
        context.remarks.passed(
            at,
            if steps[0].plan.accumulators.is_empty() { "Loop" } else { "Reduction" },
            message,
        );
        let (header, repeats) = (cycle.header(), context.expand_repeats(cycle));
        let done = self.rewrite_loop([preheader, header], repeats, &steps, can_finish);
        if let Some(done) = done {
            let after = latch.split_edge(exit.1);
            Builder::at_end(done.block).jump(after);
            for (&old, &new) in one
                .outputs
                .iter()
                .zip(&done.state)
                .filter(|(old, _)| results.contains(old))
                .unique_by(|pair| pair.0)
            {
                old.add_definition(new, done.block);
            }
        }
        latch.terminator().set_loop_option("llvm.loop.isvectorized", Some(1));
        latch.terminator().set_loop_option("llvm.loop.unroll.runtime.disable", None);
        one.accesses.iter().for_each(|access| access.mark(DONE));
        self.finish_rewrite();
        Ok(())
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
        let mut block = preheader;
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
        Builder::at_end(block).jump(rest);
        for (phi, &value) in header.phis().zip(&state) {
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
        if let Some(tests) = &plan.guard {
            let runs = emitter.builder.binary(Opcode::LLVMUDiv, *remaining, trips);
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
        let body = Meeting::new(skip.block, &start);
        emitter.builder.jump(body.block);
        body.arrive(entry, &start);
        let emitter = Emitter::new(body.block, lifted, family);
        let mut after =
            emitter.body(&plan.program, &|index| body.state[..carried.len()].get(index).copied());
        let left = emitter.builder.binary(Opcode::LLVMSub, body.state[carried.len()], trips);
        after.push(left);
        if !step.repeats {
            return (body.block, after);
        }
        let last = skip.block.insert_before();
        let back = emitter.builder.branch(
            emitter.builder.icmp(IntPredicate::LLVMIntUGE, left, trips),
            body.block,
            last,
        );
        back.set_loop_option("llvm.loop.isvectorized", Some(1));
        back.set_loop_option("llvm.loop.unroll.runtime.disable", None);
        body.arrive(body.block, &after);
        let emitter = Emitter::new(last, lifted, family);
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
