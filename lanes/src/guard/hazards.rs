//! Finds the pairs of accesses whose order the vector code changes, or relies on being unrelated.

use crate::graph::{Node, StreamId};
use crate::lower::Touch;
use crate::region::{Event, Memory};
use itertools::Itertools;
use rustc_hash::FxHashMap;

/// The distances from `b` to `a`, both ends included, at which the vector code would be wrong.
#[derive(Clone, Copy, Debug)]
pub struct Hazard {
    pub a: StreamId,
    pub b: StreamId,
    pub window: (i64, i64),
}

/// When an access happens in the vector code, as far as order is concerned.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Timing {
    stream: StreamId,
    class: usize,
    is_store: bool,
    /// The earliest position at which it reads or writes; -1 if its value is taken for granted.
    first: i64,
    /// The latest.
    last: i64,
    /// For a store, when its value is in memory; never, if a later one replaces it.
    visible: i64,
}

const NEVER: i64 = i64::MAX;

impl Timing {
    /// Whether `later` has the effect that it had after `self` in the source.
    fn stays_before(self, later: Self) -> bool {
        (if self.is_store && !later.is_store { self.visible } else { self.last }) < later.first
    }
}

/// The distances at which any byte of the first span is one of the second.
fn window((a, a_end): (i64, i64), (b, b_end): (i64, i64)) -> (i64, i64) {
    (b - a_end + 1, b_end - a - 1)
}

fn hull(a: (i64, i64), b: (i64, i64)) -> (i64, i64) {
    (a.0.min(b.0), a.1.max(b.1))
}

/// `is_early` says which loads the guard makes itself; in a loop, their values must also survive.
pub fn find(
    memory: &Memory,
    touches: &[Touch],
    may_alias: &dyn Fn(usize, usize) -> bool,
    is_early: impl Fn(&Event) -> bool,
    is_loop: bool,
) -> Vec<Hazard> {
    let by_stream = touches.iter().into_group_map_by(|touch| (touch.stream, touch.is_store));
    let final_times: FxHashMap<_, _> = memory
        .final_stores()
        .map(|store| ((store.stream, store.offset, store.end()), store.time))
        .collect();
    let timing = |event: &Event| {
        let Event { stream, is_store, .. } = *event;
        let own = by_stream.get(&(stream, is_store)).into_iter().flatten();
        let own = own.filter(|touch| touch.start < event.end() && event.offset < touch.end);
        let missing = if is_store { NEVER } else { -1 };
        let (mut first, mut last) = own
            .map(|touch| touch.at.index() as i64)
            .minmax()
            .into_option()
            .unwrap_or((missing, missing));
        if event.is_forwarded || is_early(event) {
            first = -1;
        }
        if is_loop && is_early(event) {
            last = NEVER;
        }
        let is_final = final_times.get(&(stream, event.offset, event.end())) == Some(&event.time);
        Timing {
            stream,
            class: event.access.class,
            is_store,
            first,
            last,
            visible: if is_final { last } else { NEVER },
        }
    };
    let mut clusters: Vec<(Timing, Vec<&Event>)> = Vec::new();
    let mut index = FxHashMap::default();
    for event in &memory.events {
        let timing = timing(event);
        let at = *index.entry(timing).or_insert_with(|| {
            clusters.push((timing, Vec::new()));
            clusters.len() - 1
        });
        clusters[at].1.push(event);
    }
    let base = |timing: Timing| -> Node { memory[timing.stream].base };
    let span = |event: &Event| (event.offset, event.end());
    let mut hazards = Vec::new();
    for ((a, earlier), (b, later)) in itertools::iproduct!(&clusters, &clusters) {
        let can_matter = a.stream != b.stream
            && (a.is_store || b.is_store)
            && earlier[0].time < later[later.len() - 1].time;
        if !can_matter || a.stays_before(*b) || base(*a) != base(*b) && !may_alias(a.class, b.class)
        {
            continue;
        }
        // Each later access meets all those before it, which is what lets a call work in place.
        let (mut before, mut passed, mut found) = (None, earlier.iter().peekable(), None);
        for event in later {
            before = passed
                .peeking_take_while(|earlier| earlier.time < event.time)
                .map(|earlier| span(earlier))
                .chain(before)
                .reduce(hull);
            found = before
                .map(|before| window(before, span(event)))
                .into_iter()
                .chain(found)
                .reduce(hull);
        }
        hazards.extend(found.map(|window| Hazard { a: a.stream, b: b.stream, window }));
    }
    hazards
}
