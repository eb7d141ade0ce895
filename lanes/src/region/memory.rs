//! A region's memory: loads see earlier stores, and only the last store to a place remains.
//!
//! Addresses at a constant distance from each other form a stream. Different streams are taken
//! not to overlap; `guard` tests whatever part of that the vector code relies on.

use super::{Access, Risk};
use crate::graph::{Graph, Kind, Linear, Node, StreamId};
use crate::{Elem, Range, Val};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use std::cell::OnceCell;
use std::collections::BTreeMap;

/// Bytes between two that are there are there too, if no page fits between them.
const WIDEST_GAP: i64 = 1024;
/// Offsets beyond this are not followed, so that no arithmetic on them overflows.
const FARTHEST: u64 = 1 << 28;

/// One load or store of the source.
#[derive(Clone, Copy)]
pub struct Event {
    pub stream: StreamId,
    pub offset: i64,
    pub elem: Elem,
    pub when: Node,
    pub time: Val,
    pub access: Access,
    pub is_store: bool,
    /// A load that sees a store of the region, at least in part.
    pub is_forwarded: bool,
}

impl Event {
    pub fn end(&self) -> i64 {
        self.offset + self.elem.bytes() as i64
    }
}

/// What the region leaves at one place.
#[derive(Clone, Copy)]
pub struct Store {
    pub stream: StreamId,
    pub offset: i64,
    pub elem: Elem,
    pub value: Node,
    pub when: Node,
    pub time: Val,
}

impl Store {
    pub fn end(&self) -> i64 {
        self.offset + self.elem.bytes() as i64
    }
}

#[derive(Clone)]
pub struct Stream {
    pub base: Node,
    /// The distance from the base, without a constant.
    pub index: Node,
    /// Base plus index.
    pub form: Linear,
    stores: BTreeMap<i64, Store>,
    /// Under which condition each place, by start and end, is accessed.
    accessed: FxHashMap<(i64, i64), Node>,
    /// The starts and ends of places that are known to be there.
    present: BTreeMap<i64, i64>,
    /// Bytes that cannot fault, though they may lie outside the object.
    pub ahead: std::ops::Range<i64>,
    /// When the initial contents of each place are first read.
    first_reads: BTreeMap<(i64, i64), Val>,
    /// Those places, merged, once the region is complete.
    read_spans: OnceCell<Vec<std::ops::Range<i64>>>,
    /// The best alignment seen, and where.
    aligned: (u32, i64),
}

#[derive(Clone)]
pub struct Memory {
    pub streams: Vec<Stream>,
    pub events: Vec<Event>,
    /// How many bytes can be read from a base on.
    pub extents: FxHashMap<Node, u64>,
    /// Bases whose stores nothing reads later.
    pub discarded: Vec<Node>,
    pub big_endian: bool,
    by_form: FxHashMap<Linear, StreamId>,
    /// The streams and places of which the initial contents are read, and when.
    initial_reads: Vec<Event>,
    /// Those of them that are conditional, each place once.
    pub(super) conditional_reads: BTreeMap<(StreamId, i64, Elem), Risk>,
}

/// The one pointer in an address.
pub fn base_of(graph: &Graph, form: &Linear) -> Option<Node> {
    let mut pointers = form.terms.iter().filter(|term| graph.is_pointer(term.0));
    pointers.next().filter(|term| term.1 == 1 && pointers.next().is_none()).map(|term| term.0)
}

impl std::ops::Index<StreamId> for Memory {
    type Output = Stream;

    fn index(&self, stream: StreamId) -> &Stream {
        &self.streams[stream.index()]
    }
}

impl Memory {
    pub fn new(big_endian: bool) -> Self {
        Self {
            streams: Vec::new(),
            events: Vec::new(),
            extents: FxHashMap::default(),
            discarded: Vec::new(),
            big_endian,
            by_form: FxHashMap::default(),
            initial_reads: Vec::new(),
            conditional_reads: BTreeMap::new(),
        }
    }

    pub fn locate(&mut self, graph: &mut Graph, pointer: Node) -> Option<(StreamId, i64)> {
        let mut form = graph.linear(pointer);
        let offset = std::mem::take(&mut form.constant);
        if offset.unsigned_abs() > FARTHEST {
            return None;
        }
        if let Some(&stream) = self.by_form.get(&form) {
            return Some((stream, offset));
        }
        let base = base_of(graph, &form)?;
        let index = graph.of_linear(&form.clone().plus(&Linear::of(base), -1));
        let stream = StreamId::at(self.streams.len());
        self.by_form.insert(form.clone(), stream);
        let (stores, accessed, present, first_reads, read_spans) = Default::default();
        self.streams.push(Stream {
            base,
            index,
            form,
            stores,
            accessed,
            present,
            ahead: 0..0,
            first_reads,
            read_spans,
            aligned: (1, 0),
        });
        Some((stream, offset))
    }

    pub fn stored_size(&self, stream: StreamId, offset: i64) -> Option<usize> {
        self[stream].stores.get(&offset).map(|store| store.elem.bytes())
    }

    fn overlapping(&self, event: &Event) -> Vec<Store> {
        let near = self[event.stream].stores.range(event.offset - 7..event.end());
        near.map(|(_, store)| *store).filter(|store| store.end() > event.offset).collect()
    }

    fn note(&mut self, graph: &mut Graph, event: Event) {
        let stream = &mut self.streams[event.stream.index()];
        let when = stream.accessed.entry((event.offset, event.end())).or_insert(event.when);
        if *when != event.when {
            *when = graph.either(*when, event.when);
        }
        if graph.as_const(*when) == Some(-1) {
            let end = stream.present.entry(event.offset).or_insert(event.end());
            *end = event.end().max(*end);
        }
        if event.access.when.is_none() {
            stream.aligned = stream.aligned.max((event.access.align, event.offset));
        }
        self.events
            .insert(self.events.partition_point(|earlier| earlier.time <= event.time), event);
    }

    /// Adds a load of the initial contents, at a time that has passed.
    pub(super) fn read_too(&mut self, graph: &mut Graph, event: Event) {
        self.initial(graph, event);
        self.note(graph, event);
    }

    fn initial(&mut self, graph: &mut Graph, event: Event) -> Node {
        self.initial_reads.push(event);
        let Event { stream, offset, elem, when, time, .. } = event;
        if graph.as_const(when) != Some(-1) {
            let new = Risk { stream, offset, elem, when, time };
            let known = self.conditional_reads.entry((stream, offset, elem)).or_insert(new);
            known.when = graph.either(known.when, when);
        }
        let first =
            self.streams[stream.index()].first_reads.entry((offset, event.end())).or_insert(time);
        *first = time.min(*first);
        let signed = elem != Elem::I8;
        let args = [self[stream].base, self[stream].index];
        graph.intern(
            Kind::Load { stream, offset, elem, signed },
            &args,
            Range::of_type(elem.bits(), signed),
        )
    }

    /// How far the bytes from `offset` to `end` are shifted within a value from `from` to `to`.
    fn shift(&self, (offset, end): (i64, i64), (from, to): (i64, i64)) -> u32 {
        8 * if self.big_endian { to - end } else { offset - from } as u32
    }

    /// A node whose low bits are the bytes of `store` from `offset` to `end`.
    fn part(&self, graph: &mut Graph, store: &Store, offset: i64, end: i64) -> Node {
        let shift = self.shift((offset, end), (store.offset, store.end()));
        if shift == 0 {
            return store.value;
        }
        let whole = graph.wrap(store.value, store.elem.bits(), false);
        graph.shr_by(whole, shift)
    }

    pub fn load(&mut self, graph: &mut Graph, mut event: Event) -> Option<Node> {
        let stores = self.overlapping(&event);
        event.is_forwarded = !stores.is_empty();
        let place = (event.offset, event.end());
        let value = match &stores[..] {
            [] => self.initial(graph, event),
            [store] if (store.offset, store.end()) == place => {
                if store.elem.is_pointer() != event.elem.is_pointer() {
                    return None;
                }
                if graph.as_const(store.when) == Some(-1) || graph.implies(event.when, store.when) {
                    store.value
                } else if event.elem.is_pointer() {
                    return None;
                } else {
                    let old = self.initial(graph, event);
                    graph.choose(store.when, store.value, old, event.elem.bits())
                }
            }
            _ if event.elem.is_pointer()
                || !stores.iter().all(|store| is_divisible(graph, store)) =>
            {
                return None;
            }
            [store] if store.offset <= place.0 && place.1 <= store.end() => {
                self.part(graph, store, place.0, place.1)
            }
            _ => {
                let bytes = (place.0..place.1).map(|at| {
                    let byte = match stores
                        .iter()
                        .find(|store| store.offset <= at && at < store.end())
                    {
                        Some(store) => self.part(graph, store, at, at + 1),
                        None => self.initial(graph, Event { offset: at, elem: Elem::I8, ..event }),
                    };
                    (graph.wrap(byte, 8, false), 1 << self.shift((at, at + 1), place))
                });
                let bytes: Vec<_> = bytes.collect();
                graph.sum(bytes, 0)
            }
        };
        self.note(graph, event);
        Some(value)
    }

    pub fn store(&mut self, graph: &mut Graph, event: Event, value: Node) -> Option<()> {
        let Event { stream, offset, elem, when, time, .. } = event;
        let mut new = Store { stream, offset, elem, value, when, time };
        let old = self.overlapping(&event);
        let is_conditional = graph.as_const(when) != Some(-1);
        let covers = |old: &Store| offset <= old.offset && old.end() <= new.end();
        match &old[..] {
            _ if elem.is_pointer() && (is_conditional || !graph.is_pointer(value)) => return None,
            [] => {}
            [old] if is_conditional && (old.offset, old.elem) == (offset, elem) => {
                new.value = self.choose(graph, when, value, old.value, elem.bits());
                new.when = graph.either(when, old.when);
            }
            _ if is_conditional
                || !old.iter().all(|old| covers(old) || is_divisible(graph, old)) =>
            {
                return None;
            }
            _ => {
                for old in &old {
                    self.streams[stream.index()].stores.remove(&old.offset);
                    for at in (old.offset..old.end()).filter(|at| !(offset..new.end()).contains(at))
                    {
                        let value = self.part(graph, old, at, at + 1);
                        let byte = Store { offset: at, elem: Elem::I8, value, ..*old };
                        self.streams[stream.index()].stores.insert(at, byte);
                    }
                }
            }
        }
        self.streams[stream.index()].stores.insert(offset, new);
        self.note(graph, Event { is_store: true, ..event });
        Some(())
    }

    pub fn reads_initial(&self, base: Node) -> bool {
        let mut streams = self.streams.iter().filter(|stream| stream.base == base);
        streams.any(|stream| stream.form.terms.len() > 1)
            || self.initial_reads.iter().any(|event| self[event.stream].base == base)
    }

    /// The stores that remain, by stream and offset.
    pub fn final_stores(&self) -> impl Iterator<Item = Store> {
        let kept = self.streams.iter().filter(|stream| !self.discarded.contains(&stream.base));
        kept.flat_map(|stream| stream.stores.values().copied())
    }

    /// The widest span around `offset` that can be read without a fault; empty if there is none.
    pub fn readable(&self, graph: &Graph, stream: StreamId, offset: i64) -> std::ops::Range<i64> {
        let stream = &self[stream];
        let index = graph.range(stream.index);
        if let Some(&extent) = self.extents.get(&stream.base)
            && index.fits(32, true)
        {
            let span = -index.lo as i64..(extent.min(FARTHEST) as i64 - index.hi as i64);
            if span.contains(&offset) {
                return span;
            }
        }
        // No access is wider than a register, so there is no need to look further.
        let Some((&first, &end)) = stream.present.range(..=offset).next_back() else {
            return offset..offset;
        };
        let mut span = first..end;
        for (&start, &end) in stream.present.range(first + 1..) {
            if start - span.end > WIDEST_GAP || span.end > offset + 64 {
                break;
            }
            span.end = span.end.max(end);
        }
        for (&start, &end) in stream.present.range(..first).rev() {
            if span.start - end > WIDEST_GAP || span.start < offset - 64 {
                break;
            }
            span = start..span.end.max(end);
        }
        if span.contains(&offset) { span } else { offset..offset }
    }

    /// The place closest to `offset` that is always accessed.
    pub fn present_near(&self, stream: StreamId, offset: i64) -> Option<std::ops::Range<i64>> {
        let places = self[stream].present.iter().map(|(&start, &end)| start..end);
        places.min_by_key(|place| place.start.abs_diff(offset))
    }

    /// Declares that `span` cannot fault, though it may lie outside the object.
    pub fn read_ahead(&mut self, stream: StreamId, span: std::ops::Range<i64>) {
        let stream = &mut self.streams[stream.index()];
        let end = stream.present.entry(span.start).or_insert(span.end);
        *end = span.end.max(*end);
        stream.ahead = span;
    }

    /// Where the bytes that the stream is known to have begin.
    pub fn first_offset(&self, stream: StreamId) -> i64 {
        self[stream].present.keys().next().copied().unwrap_or(i64::MIN)
    }

    /// When the source first reads the initial contents of any of these bytes.
    pub fn first_read(&self, stream: StreamId, bytes: std::ops::Range<i64>) -> Option<Val> {
        let near =
            self[stream].first_reads.range((bytes.start - 7, i64::MIN)..(bytes.end, i64::MIN));
        near.filter(|((_, end), _)| *end > bytes.start).map(|(_, &time)| time).min()
    }

    /// The widest span around a byte of which the source reads all the initial contents.
    pub fn read_around(&self, stream: StreamId, offset: i64) -> std::ops::Range<i64> {
        let spans = self[stream].read_spans.get_or_init(|| {
            let places = self[stream].first_reads.keys().map(|&(start, end)| start..end);
            places
                .coalesce(|a, b| {
                    if b.start <= a.end { Ok(a.start..a.end.max(b.end)) } else { Err((a, b)) }
                })
                .collect()
        });
        let found = spans.get(spans.partition_point(|span| span.end <= offset));
        found.filter(|span| span.start <= offset).cloned().unwrap_or(offset..offset + 1)
    }

    pub fn alignment(&self, stream: StreamId, offset: i64) -> u32 {
        let (align, at) = self[stream].aligned;
        1 << align.trailing_zeros().min((offset - at).trailing_zeros())
    }
}

/// Whether the bytes of a store can be taken one by one.
fn is_divisible(graph: &Graph, store: &Store) -> bool {
    !store.elem.is_pointer() && graph.as_const(store.when) == Some(-1)
}
