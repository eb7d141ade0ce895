//! Choices between a shortcut for zeros and the general formula, lookups in tables included.

use super::{Event, Memory};
use crate::graph::{Graph, Kind, Node, Zero};

/// A test of fewer values for zero is no shortcut.
const LEAST_ZEROS: usize = 2;

impl Memory {
    /// A node with the low `bits` bits of `condition ? yes : no`.
    pub fn choose(
        &mut self,
        graph: &mut Graph,
        condition: Node,
        yes: Node,
        no: Node,
        bits: u32,
    ) -> Node {
        let may_test_zeros =
            bits > 1 && matches!(graph[condition].kind, Kind::Fold(_) | Kind::Equal);
        let sides = may_test_zeros.then(|| [(condition, yes, no), (graph.not(condition), no, yes)]);
        for (when, short, general) in sides.into_iter().flatten() {
            let (zeros, both) = (graph.zeros_where(when), [short, general]);
            if zeros.len() >= LEAST_ZEROS
                && (graph.agree_at_zeros(&zeros, both, bits)
                    || self.share_lookup(graph, when, &zeros, both).is_some())
            {
                return general;
            }
        }
        graph.choose(condition, yes, no, bits)
    }

    /// Lets the general load stand for the short one, if both read the same place `when` the
    /// `zeros` are zero.
    fn share_lookup(
        &mut self,
        graph: &mut Graph,
        when: Node,
        zeros: &[Zero],
        loads: [Node; 2],
    ) -> Option<()> {
        let [short, general] = loads.map(|load| match graph[load].kind {
            Kind::Load { stream, offset, elem, .. } => Some((stream, offset, elem)),
            _ => None,
        });
        let (short, general @ (stream, offset, elem)) = (short?, general?);
        (self[short.0].base == self[stream].base && short.2 == elem).then_some(())?;
        let indices = [short, general]
            .map(|(stream, offset, _)| graph.sum([(self[stream].index, 1)], offset.into()));
        graph.agree_at_zeros(zeros, indices, graph.pointer_bits).then_some(())?;
        let is_read = |event: &&Event| {
            (event.stream, event.offset, event.elem) == short
                && !event.is_store
                && !event.is_forwarded
                && graph.implies(when, event.when)
        };
        let read = *self.events.iter().find(is_read)?;
        self.read_too(graph, Event { stream, offset, when, ..read });
        Some(())
    }
}
