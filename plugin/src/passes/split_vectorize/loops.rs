//! Vectorizes loops whose trip count is known when they start.
//!
//! A vector loop goes in front of the original. Shorter vector steps follow it, each at most once,
//! and the original does the trips that remain, or all that a guard turns away.

use super::lift::{Lifted, Version, lift_trips};
use super::steps::{Counted, Step};
use super::{DONE, Vectorizer, rival, versions};
use itertools::Itertools;
use rvtti_ffi::flow::Loop;
use rvtti_ffi::ir::{Block, Opcode, Value};
use rvtti_ffi::scratch::{End, Part};
use rvtti_lanes::{Carried, Declined, Elem, Inst, Role};
use std::cell::OnceCell;
use std::rc::Rc;

/// A plan must cost less than this share of what stock's loop does.
const REQUIRED_SHARE: f32 = 0.88;
/// The same where shuffles of bytes and words take sequences that are hard to price.
const REQUIRED_SHARE_ON_SSE2: f32 = 0.75;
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

/// One trip of a version of a loop.
struct Trip<'ir> {
    lifted: Lifted<'ir>,
    carried: Vec<Carried>,
    version: Version<'ir>,
}

/// Whether a pragma or an earlier vectorizer has decided how the loop is vectorized.
pub fn is_directed(cycle: Loop) -> bool {
    ["vectorize.enable", "vectorize.width", "interleave.count", "isvectorized", "disable_nonforced"]
        .iter()
        .any(|name| cycle.option(&format!("llvm.loop.{name}")).is_some())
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
        let lift = |version: Version<'ir>| {
            let (lifted, carried) = lift_trips(self, cycle, latch, 1, &version)?;
            Some(Trip { lifted, carried, version })
        };
        let plain = lift(Version::default());
        let versions = match &plain {
            Some(one) => versions::of_record_size(&one.lifted, &one.carried),
            None => versions::of_switch(cycle, context),
        };
        let mut trips = versions.into_iter().filter_map(lift).collect_vec();
        trips.extend(plain.filter(|_| trips.is_empty()));
        let Some(one) = trips.first() else {
            return self.try_rows(cycle, latch).unwrap_or_default();
        };
        let Some(counted) =
            context.has_trip_count(cycle).then(|| Counted::new(cycle, latch)).flatten()
        else {
            return;
        };
        let at = one.lifted.accesses.first().copied().unwrap_or(latch.terminator());
        let outcome = self
            .vectorize_loop(&counted, &trips, at)
            .inspect_err(|&declined| self.report(at, declined));
        // Vector code in its body would keep stock from vectorizing the loop.
        if outcome.is_ok() || is_innermost {
            self.covered.extend(blocks);
        }
    }

    fn step(
        &self,
        counted: &Counted<'ir>,
        version: &Version<'ir>,
        trips: usize,
        repeats: bool,
    ) -> Result<Step<'ir>, Declined> {
        let (lifted, carried) = lift_trips(self, counted.cycle, counted.latch, trips, version)
            .ok_or(Declined::NothingAlike)?;
        let plan =
            self.plan(&lifted, if repeats { Role::Loop(&carried) } else { Role::Tail(&carried) })?;
        Ok(Step { trips, lifted: Rc::new(lifted), plan, repeats })
    }

    fn price_of_stock(&self, counted: &Counted<'ir>, one: &Lifted<'ir>, version: &Version) -> f32 {
        let Counted { cycle, exit: (from, to), .. } = *counted;
        let is_always_computed = |value: &Value<'ir>| {
            let mut exiting = to.predecessors().filter(|&block| cycle.contains(block));
            value
                .block()
                .is_some_and(|block| exiting.all(|exiting| self.context.dominates(block, exiting)))
        };
        let part = Part {
            blocks: cycle.blocks().collect(),
            first: cycle.header().instructions().next().expect("a block is not empty"),
            end: End::Edge(from, to),
            results: counted.results.iter().copied().filter(is_always_computed).collect(),
            locals: one.locals.clone(),
        };
        // Stock's vector loop bets on a stride of 1, and so never runs for larger records.
        rival::price_trip(self, &part, version.fixed.iter().all(|fixed| fixed.1 <= 1))
    }

    /// The steps for one version, and the price of a trip with them and with stock's code. There
    /// are no steps if that is about as good.
    fn steps_for(
        &self,
        counted: &Counted<'ir>,
        Trip { lifted: one, carried, version }: &Trip<'ir>,
        stock: &OnceCell<f32>,
    ) -> Result<(Vec<Step<'ir>>, [f32; 2]), Declined> {
        let (context, cycle) = (self.context, counted.cycle);
        // Stock copies as fast as memory allows, and ordinary code has many such loops.
        let filling = one
            .region
            .trips_per_register(carried, self.machine.isa().register_bytes)
            .filter(|_| !one.region.is_plain_copy(carried))
            .ok_or(Declined::NothingAlike)?;
        let most = most_trips_a_step(one)
            .min(context.most_trips(cycle).map_or(usize::MAX, |trips| trips as usize));
        let mut main = self.step(counted, version, filling.min(1 << most.ilog2()), true)?;
        let is_row =
            cycle.parent().is_some() && context.constant_trips(cycle).is_none() && main.trips >= 16;
        if main.plan.slots < LIGHT_BODY && 2 * main.trips <= most {
            main = self.step(counted, version, 2 * main.trips, true).unwrap_or(main);
        }
        let (ours, stock) = (
            (main.plan.slots + OVERHEAD) / main.trips as f32,
            *stock.get_or_init(|| self.price_of_stock(counted, one, version)),
        );
        let is_narrow =
            |inst: &Inst| inst.ty.is_vector() && matches!(inst.ty.elem, Elem::I8 | Elem::I16);
        let is_unsure =
            !self.machine.isa().shuffles_bytes && main.plan.program.insts.iter().any(is_narrow);
        let share = if is_unsure { REQUIRED_SHARE_ON_SSE2 } else { REQUIRED_SHARE };
        if ours >= stock * if is_row { REQUIRED_SHARE_OF_ROWS } else { share } {
            return Ok((Vec::new(), [ours, stock]));
        }
        let bold = self.bold_plan(&main.lifted, Role::Loop(carried), Ok(&main.plan));
        let bold = bold.map(|plan| Step { lifted: Rc::clone(&main.lifted), plan, ..main });
        let left_over = context
            .constant_trips(cycle)
            .map(|trips| trips as usize - usize::from(!counted.can_finish));
        // A step for a few trips of a light body saves less than its tests cost.
        let shortest = if main.trips >= 16 && left_over.is_none() { 4 } else { 1 };
        let halves = std::iter::successors(Some(main.trips / 2), |trips| Some(trips / 2))
            .take_while(|&trips| trips >= shortest);
        let tail = halves
            .take(MOST_TAIL_STEPS)
            .filter(|trips| left_over.is_none_or(|left| left & trips != 0));
        // Sums that feed each other are only cheap as vectors, which a step that repeats keeps.
        let repeats = main.plan.accumulators.len() > 1;
        let tail =
            tail.map_while(|trips| self.step(counted, version, trips, repeats).ok()).collect_vec();
        Ok((bold.into_iter().chain([main]).chain(tail).collect(), [ours, stock]))
    }

    fn vectorize_loop(
        &mut self,
        counted: &Counted<'ir>,
        trips: &[Trip<'ir>],
        at: Value<'ir>,
    ) -> Result<(), Declined> {
        let price = OnceCell::new();
        let (mut steps, [ours, stock]) = self.steps_for(counted, &trips[0], &price)?;
        if steps.is_empty() {
            self.report_rival(at, ours, stock);
            return Ok(());
        }
        for other in &trips[1..] {
            steps.extend(self.steps_for(counted, other, &price)?.0);
        }
        if !steps.iter().all(|step| self.confirms(&step.lifted, &step.plan, at)) {
            return Ok(());
        }
        self.add_steps(counted, &steps).ok_or(Declined::NothingAlike)?;
        let message = format_args!(
            "vectorized a loop, {} trips at a time: each costs {ours:.2}, against {stock:.2}",
            steps[0].trips
        );
        self.context.remarks.passed(
            at,
            if steps[0].plan.accumulators.is_empty() { "Loop" } else { "Reduction" },
            message,
        );
        counted.latch.terminator().set_loop_option("llvm.loop.isvectorized", Some(1));
        counted.latch.terminator().set_loop_option("llvm.loop.unroll.runtime.disable", None);
        trips.iter().flat_map(|trip| &trip.lifted.accesses).for_each(|access| access.mark(DONE));
        Ok(())
    }
}

/// How many trips like `one` a step can stand for.
pub fn most_trips_a_step(one: &Lifted) -> usize {
    (MOST_STEPS / one.region.scalar().insts.len()).max(1)
}
