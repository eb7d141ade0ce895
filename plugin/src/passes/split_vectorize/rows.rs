//! Versions a loop over short rows of pixels for the widths that blocks usually have.
//!
//! With the width known, a row is straight-line code, several rows share a register, and one test
//! for overlap serves the whole block. Any other width goes to the original loops.

use super::Vectorizer;
use super::lift::{Rows, Version, lift_trips};
use super::loops::{is_directed, most_trips_a_step};
use super::steps::{Counted, Step};
use super::versions::row_length;
use itertools::Itertools;
use rvtti_ffi::flow::Loop;
use rvtti_ffi::ir::Block;
use rvtti_lanes::Role;

const WIDTHS: [usize; 3] = [16, 8, 4];
/// Marks a loop that has its versions.
const VERSIONED: &str = "rvtti.loop.versioned";

impl<'ir> Vectorizer<'_, 'ir> {
    pub(super) fn try_rows(&mut self, cycle: Loop<'ir>, latch: Block<'ir>) -> Option<()> {
        let context = self.context;
        let inner = cycle
            .blocks()
            .filter_map(|block| context.loop_of(block))
            .filter(|inner| inner.parent() == Some(cycle));
        let row = inner.unique().exactly_one().ok().filter(|&row| !is_directed(row));
        let length = row_length(cycle);
        ((row.is_some() || length.is_some()) && cycle.option(VERSIONED).is_none()).then_some(())?;
        let versions = WIDTHS.into_iter().map(|width| Version {
            rows: row.map(|row| Rows { row, width }),
            fixed: length.map(|length| (length, width as u64)).into_iter().collect(),
        });
        let steps =
            versions.map_while(|version| self.rows_step(cycle, latch, &version)).collect_vec();
        let at = *steps.first()?.lifted.accesses.first()?;
        let is_confirmed = steps.iter().all(|step| self.confirms(&step.lifted, &step.plan, at));
        self.add_steps(&Counted::new(cycle, latch).filter(|_| is_confirmed)?, &steps)?;
        latch.terminator().set_loop_option(VERSIONED, None);
        let widths = WIDTHS[..steps.len()].iter().join(", ");
        context.remarks.passed(
            at,
            "Rows",
            format_args!("vectorized a loop over rows for the widths {widths}"),
        );
        Some(())
    }

    fn rows_step(
        &self,
        cycle: Loop<'ir>,
        latch: Block<'ir>,
        version: &Version<'ir>,
    ) -> Option<Step<'ir>> {
        let (one, carried) = lift_trips(self, cycle, latch, 1, version)?;
        let is_pixels = one.region.widest_in_runs().is_some_and(|elem| elem.bytes() <= 2);
        if !is_pixels || !self.context.has_trip_count(cycle) {
            return None;
        }
        // Heights are mostly even; a row that is left over goes to the original loops.
        let trips = one
            .region
            .trips_per_register(&carried, self.machine.isa().register_bytes)?
            .min(if version.rows.is_some() { 2 } else { 1 })
            .min(most_trips_a_step(&one));
        let (lifted, carried) = lift_trips(self, cycle, latch, trips, version)?;
        let plain = self.plan(&lifted, Role::Loop(&carried));
        let plan = self.bold_plan(&lifted, Role::Loop(&carried), plain.as_ref()).or(plain.ok())?;
        Some(Step { trips, lifted: lifted.into(), plan, repeats: true })
    }
}
