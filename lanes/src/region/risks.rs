//! Conditional accesses that could fault if they always happened.

use super::{Memory, Store};
use crate::graph::{Graph, Kind, Node, StreamId};
use crate::{Elem, Val};
use itertools::Itertools;

/// The fewest conditional accesses to one object, and the fewest conditions, that are worth gates.
const LEAST_GATED: usize = 8;
const LEAST_GATES: usize = 4;

/// A place that the source reads only under a condition, and that may not be there otherwise.
#[derive(Clone, Copy)]
pub struct Risk {
    pub stream: StreamId,
    pub offset: i64,
    pub elem: Elem,
    pub when: Node,
    pub time: Val,
}

impl Risk {
    pub fn end(&self) -> i64 {
        self.offset + self.elem.bytes() as i64
    }

    pub fn is_just_before(&self, next: &Self) -> bool {
        (self.stream, self.elem, self.end()) == (next.stream, next.elem, next.offset)
    }
}

impl Memory {
    /// The reads that could fault if they happened always, by stream and offset.
    pub fn risks(&self, graph: &Graph) -> impl Iterator<Item = Risk> {
        let reads = self.conditional_reads.values().copied();
        reads.filter(|read| self.can_fault(graph, read))
    }

    /// Whether any of them is of `stream`.
    pub fn has_risks(&self, graph: &Graph, stream: StreamId) -> bool {
        let own = self
            .conditional_reads
            .range((stream, i64::MIN, Elem::I1)..(stream, i64::MAX, Elem::I1));
        own.map(|entry| entry.1).any(|read| self.can_fault(graph, read))
    }

    fn can_fault(&self, graph: &Graph, read: &Risk) -> bool {
        self.readable(graph, read.stream, read.offset).end < read.end()
    }

    /// Whether a node is a load that can fault unless its condition holds.
    pub fn is_risky(&self, graph: &Graph, node: Node) -> bool {
        matches!(graph[node].kind, Kind::Load { stream, offset, elem, .. }
            if self.readable(graph, stream, offset).end < offset + elem.bytes() as i64)
    }

    /// Whether a node is a load that cannot fault, but may give bytes from outside its object.
    pub fn is_ahead(&self, graph: &Graph, node: Node) -> bool {
        matches!(graph[node].kind, Kind::Load { stream, offset, .. } if self[stream].ahead.contains(&offset))
    }

    /// See [`super::Region::first_needing_branch`].
    pub fn first_needing_branch(
        &self,
        graph: &Graph,
        can_mask: impl Fn(Elem, usize) -> bool,
        may_gate: bool,
    ) -> Option<Val> {
        let stores = self.final_stores().filter(|store| graph.as_const(store.when) != Some(-1));
        let stores = stores.map(|Store { stream, offset, elem, when, time, .. }| Risk {
            stream,
            offset,
            elem,
            when,
            time,
        });
        let first_of = |accesses: Vec<Risk>| {
            let runs = accesses.chunk_by(Risk::is_just_before);
            let unmasked = runs.filter(|run| !can_mask(run[0].elem, run.len())).flatten();
            let groups =
                unmasked.into_group_map_by(|access| (self[access.stream].base, access.elem));
            let is_gated = |group: &Vec<&Risk>| {
                let conditions = group.iter().map(|access| access.when).unique().count();
                may_gate
                    && !group[0].elem.is_pointer()
                    && group.len() >= LEAST_GATED
                    && conditions >= LEAST_GATES
            };
            groups
                .into_values()
                .filter(|group| !is_gated(group))
                .flatten()
                .map(|access| access.time)
                .min()
        };
        [stores.collect(), self.risks(graph).collect()].into_iter().filter_map(first_of).min()
    }
}
