//! Loops whose trips are not independent, but which have a known vector form.
//!
//! Each idiom lifts the lane-wise part of some trips, and has the planner make vector code of it.
//! Its own part is the skeleton around that code. Whatever is hard to get right, such as the values
//! that leave the loop, is left to copies of the source's own trip.

mod code;
mod compaction;
mod contest;
mod cursor;
mod extremum;
mod masks;
mod permute;
mod search;
mod shape;
mod sincos;
mod twins;

pub use shape::{Exit, Role, Shape};

use super::Vectorizer;
use super::lift::{Lifted, Slicer};
use super::loops::{OVERHEAD, is_directed};
use crate::bisect::allows_rewrite;
use itertools::Itertools;
use rvtti_ffi::ir::{Block, Value};
use rvtti_lanes::target::Family;
use rvtti_lanes::{Plan, Val};

/// A loop with no more trips than this is left to be unrolled.
const FEWEST_TRIPS: u32 = 16;

/// Vector code for some trips, with one lane or more for each in every output.
struct Vectors<'ir> {
    trips: usize,
    lifted: Lifted<'ir>,
    plan: Plan,
}

impl<'ir> Vectorizer<'_, 'ir> {
    /// Tries the idioms on the loop that `header` starts, if there is one.
    pub(super) fn try_idioms(&mut self, header: Block<'ir>) {
        let context = self.context;
        let is_wanted = context.pipeline.loop_vectorize && !self.covered.contains(&header);
        let Some(cycle) = is_wanted.then(|| context.loop_of(header)).flatten() else { return };
        let is_free_loop = cycle.header() == header && !is_directed(cycle);
        self.split_sincos(header);
        if !is_free_loop
            || self.machine.family == Family::Other
            || self.function.module().pointer_bits() != 64
        {
            return;
        }
        self.merge_twins(header);
        let shape = context
            .loop_of(header)
            .and_then(|cycle| Shape::of(context, cycle))
            .filter(|shape| context.most_trips(shape.cycle).is_none_or(|most| most > FEWEST_TRIPS));
        let Some(mut shape) = shape else { return };
        let at = shape.streams[0].loads[0].value;
        if !allows_rewrite(context, at) {
            return;
        }
        let done = self.search(&shape).or_else(|| self.extremum(&shape));
        if let Some(Done { name, what, trips }) = done.or_else(|| self.compaction(&mut shape)) {
            let message = format_args!("vectorized {what}, {trips} trips at a time");
            context.remarks.passed(at, name, message);
            self.covered.extend(shape.blocks);
            self.finish_rewrite();
        }
    }

    /// Checked vector code for `trips` trips. `lanes_of` gives one trip's lanes of each output.
    /// If `is_reversed`, the last trip's come first.
    fn vectors<const OUTPUTS: usize>(
        &self,
        shape: &Shape<'ir>,
        (trips, is_reversed): (usize, bool),
        lanes_of: impl Fn(&mut Slicer<'_, 'ir>) -> Option<[Vec<Val>; OUTPUTS]>,
    ) -> Option<Vectors<'ir>> {
        let (mut slicer, mut outputs) = (Slicer::new(self, shape)?, vec![Vec::new(); OUTPUTS]);
        for trip in 0..trips {
            slicer.go_to(trip);
            outputs.iter_mut().zip(lanes_of(&mut slicer)?).for_each(|(all, own)| all.extend(own));
        }
        if is_reversed {
            outputs.iter_mut().for_each(|lanes| lanes.reverse());
        }
        let mut lifted = slicer.finish(&outputs)?;
        lifted.region.unrecorded_slots = OVERHEAD * trips as f32;
        let firsts = shape.streams.iter().map(|stream| stream.loads[0].value).collect_vec();
        lifted.classes = firsts.iter().map(|&load| class_of(load)).collect();
        let plan = self
            .plan(&lifted, rvtti_lanes::Role::Loop(&[]))
            .inspect_err(|&why| self.report(firsts[0], why));
        let plan = plan.ok().filter(|plan| plan.guard.is_none())?;
        self.confirms(&lifted, &plan, firsts[0]).then_some(Vectors { trips, lifted, plan })
    }
}

fn class_of(load: Value<'_>) -> super::lift::Class<'_> {
    super::lift::Class { base: load.operand(0), access: load }
}

/// What an idiom did, for its remark.
struct Done {
    name: &'static str,
    what: &'static str,
    trips: usize,
}
