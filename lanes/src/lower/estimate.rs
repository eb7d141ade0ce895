//! The price of a whole program: its issue slots, its spills, and the time that it waits.

use super::{Lowered, Touch};
use crate::graph::StreamId;
use crate::target::{Cost, Target};
use crate::{Op, Program};
use itertools::Itertools;

/// How many instructions the machine overlaps with those before and after them.
const WINDOW: f32 = 250.0;

/// How much of its latency an update in place costs, at least.
const EXPOSED_IN_PLACE: f32 = 0.5;
/// The slots that a load loses when it has to wait for several stores.
pub const STALL: f32 = 12.0;

/// The cycles from a vector store to a load that gets its bytes, beyond those of any load.
const FORWARDING: f32 = 5.0;

/// Bytes that the run before this one has stored, in a loop.
#[derive(Clone, Copy)]
pub struct Recent {
    pub stream: StreamId,
    pub start: i64,
    pub end: i64,
}

impl Recent {
    fn overlaps(&self, stream: StreamId, start: i64, end: i64) -> bool {
        self.stream == stream && self.start < end && start < self.end
    }

    /// Whether a load takes some of these bytes along with others.
    pub fn stalls(&self, stream: StreamId, start: i64, end: i64) -> bool {
        self.overlaps(stream, start, end) && (start < self.start || self.end < end)
    }
}

impl Lowered {
    /// The slots that pass between the stores of one run and those of the next which depend on them.
    pub fn recurrence(&self, recent: &[Recent]) -> f32 {
        let waits = |load: &&Touch| {
            !load.is_store
                && recent.iter().any(|span| span.overlaps(load.stream, load.start, load.end))
        };
        let mut ready = vec![f32::NEG_INFINITY; self.costs.len()];
        self.touches.iter().filter(waits).for_each(|load| ready[load.at.index()] = FORWARDING);
        for (index, inst) in self.program.insts.iter().enumerate() {
            ready[index] =
                inst.args.iter().map(|arg| ready[arg.index()]).fold(ready[index], f32::max)
                    + self.costs[index].latency;
        }
        let stores = self.touches.iter().filter(|touch| {
            touch.is_store && recent.iter().any(|span| span.stream == touch.stream)
        });
        stores.map(|store| ready[store.at.index()]).fold(0.0, f32::max) * Target::SLOTS_PER_CYCLE
    }

    /// The slots that the next call loses if it reads what this one stored, with a load that spans
    /// more than one store.
    pub fn stall(&self) -> f32 {
        let (stores, loads): (Vec<&Touch>, Vec<_>) =
            self.touches.iter().partition(|touch| touch.is_store);
        let spans = |load: &Touch, &Touch { stream, start, end, .. }: &Touch| {
            Recent { stream, start, end }.stalls(load.stream, load.start, load.end)
        };
        if loads.iter().any(|load| stores.iter().any(|store| spans(load, store))) {
            STALL
        } else {
            0.0
        }
    }
}

/// How one run of a program relates to the next.
#[derive(Clone, Copy)]
pub enum Pace<'a> {
    Independent,
    /// It updates memory in place, so that the next may have to wait for it.
    InPlace,
    /// It is a loop. What depends only on the inputs that stay the same is done once.
    Repeats(&'a dyn Fn(usize) -> bool),
}

/// The slots that one run of `program` takes.
pub fn estimate(target: Target, program: &Program, costs: &[Cost], pace: Pace) -> f32 {
    let count = program.insts.len();
    let mut last_use = (0..count).collect_vec();
    let (mut is_hoisted, mut ready) = (vec![false; count], vec![0.0f32; count]);
    let mut slots = 0.0;
    for (index, inst) in program.insts.iter().enumerate() {
        is_hoisted[index] = matches!(pace, Pace::Repeats(is_invariant) if match inst.op {
            Op::Input(input) => is_invariant(input),
            Op::Load { .. } | Op::Store { .. } => false,
            _ => inst.args.iter().all(|arg| is_hoisted[arg.index()]),
        });
        inst.args.iter().for_each(|arg| last_use[arg.index()] = index);
        if !is_hoisted[index] {
            slots += costs[index].slots;
            ready[index] = inst.args.iter().map(|arg| ready[arg.index()]).fold(0.0, f32::max)
                + costs[index].latency;
        }
    }
    let held = program.insts.iter().positions(|inst| {
        (inst.ty.is_vector() || inst.ty.elem.is_float()) && !matches!(inst.op, Op::Const(_))
    });
    slots += target.spills(held.map(|index| index..last_use[index]));
    let chain = ready.into_iter().fold(0.0, f32::max) * Target::SLOTS_PER_CYCLE;
    let least_exposed = if matches!(pace, Pace::InPlace) { EXPOSED_IN_PLACE } else { 0.0 };
    slots.max(chain * (slots / WINDOW).clamp(least_exposed, 1.0))
}
