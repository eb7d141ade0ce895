//! What a plan needs to know to be the body of a loop: induction variables and accumulators.

use super::{Accumulator, Carried, Role, extra_input};
use crate::graph::{Fold, Graph, Kind, Linear, Node};
use crate::guard::Repetition;
use crate::lower::Recent;
use crate::simplify::Body;
use crate::{LaneOp, Region};
use itertools::Itertools;
use rustc_hash::FxHashSet;

/// A sum with fewer terms than this is not kept as a vector.
const LEAST_ACCUMULATED: usize = 5;

fn input_node(region: &Region, carried: &Carried) -> Node {
    region.node(region.inputs[carried.input].0)
}

pub fn repetition(graph: &mut Graph, region: &Region, carried: &[Carried]) -> Repetition {
    let steps = carried.iter().map(|carried| (input_node(region, carried), None)).collect();
    let mut repetition = Repetition { steps, more: extra_input(graph, region) };
    repetition.steps.extend(overwritten_loads(graph, region).into_iter().map(|load| (load, None)));
    for carried in carried {
        let (input, next) = (input_node(region, carried), region.scalar.outputs[carried.output]);
        let step = graph.linear(region.node(next)).plus(&Linear::of(input), -1);
        let never_wraps = region.elem(next).bits() == graph.pointer_bits || region.is_exact(next);
        let is_steady = step.terms.iter().all(|term| repetition.is_invariant(graph, term.0));
        repetition.steps.insert(input, (never_wraps && is_steady).then_some(step));
    }
    repetition
}

/// The loads, read with either sign, of places that one run of the region writes for the next.
fn overwritten_loads(graph: &mut Graph, region: &Region) -> Vec<Node> {
    let stores = region.memory.events.iter().filter(|event| event.is_store);
    let written: FxHashSet<_> = stores
        .flat_map(|store| (store.offset..store.end()).map(|byte| (store.stream, byte)))
        .collect();
    let mut loads = Vec::new();
    for node in (0..graph.len()).map(Node::at) {
        if let Kind::Load { stream, offset, elem, .. } = graph[node].kind
            && (offset..).take(elem.bytes()).any(|byte| written.contains(&(stream, byte)))
        {
            loads.extend([false, true].map(|signed| graph.wrap(node, elem.bits(), signed)));
        }
    }
    loads
}

/// For each stream that moves by a constant, the bytes that the run before has stored.
pub fn recent_stores(graph: &mut Graph, region: &Region, repetition: &Repetition) -> Vec<Recent> {
    let stores = region.memory.final_stores().collect_vec();
    let recent = stores.chunk_by(|a, b| a.stream == b.stream).filter_map(|own| {
        let stream = own[0].stream;
        let step = repetition.step_of(graph, &region.memory[stream].form)?.as_const()?;
        Some(Recent {
            stream,
            start: own[0].offset.checked_sub(step)?,
            end: own[own.len() - 1].end().checked_sub(step)?,
        })
    });
    recent.collect()
}

/// The carried inputs that are not induction variables, each with the number of its output.
pub fn running_inputs(graph: &mut Graph, region: &Region, role: Role) -> Vec<(Node, usize)> {
    let (Role::Loop(carried) | Role::Tail(carried)) = role else { return Vec::new() };
    let repetition = repetition(graph, region, carried);
    let inputs = carried.iter().map(|carried| (input_node(region, carried), carried.output));
    inputs.filter(|input| repetition.steps.get(&input.0) == Some(&None)).collect()
}

/// The carried values that are only ever combined with more terms, and their inputs' nodes.
pub fn accumulators(
    graph: &Graph,
    region: &Region,
    body: &Body,
    carried: &[Carried],
    uses: &[u32],
) -> Vec<(Accumulator, Node)> {
    let root = |accumulator: &Accumulator| body.outputs[accumulator.output].0[0];
    let mut found = Vec::new();
    for carried in carried {
        let (input, (lanes, elem)) = (input_node(region, carried), &body.outputs[carried.output]);
        let def = &graph[lanes[0]];
        let is_unsigned = |&arg: &Node| {
            graph[arg].kind == Kind::Wrap { bits: elem.bits(), signed: false }
                && graph[arg].args[0] == input
                && uses[arg.index()] == 1
        };
        let op = match (&def.kind, def.args.contains(&input), def.args.iter().any(is_unsigned)) {
            (Kind::Sum { .. }, true, _) => LaneOp::Add,
            (Kind::Fold(Fold::And), true, _) => LaneOp::And,
            (Kind::Fold(Fold::Or), true, _) => LaneOp::Or,
            (Kind::Fold(Fold::Xor), true, _) => LaneOp::Xor,
            (Kind::Fold(Fold::Min), true, _) => LaneOp::SMin,
            (Kind::Fold(Fold::Max), true, _) => LaneOp::SMax,
            (Kind::Fold(Fold::Min), _, true) => LaneOp::UMin,
            (Kind::Fold(Fold::Max), _, true) => LaneOp::UMax,
            _ => continue,
        };
        if def.args.len() >= LEAST_ACCUMULATED && uses[lanes[0].index()] == 1 && elem.bits() >= 8 {
            found.push((Accumulator { input: carried.input, output: carried.output, op }, input));
        }
    }
    // One sum may take multiples of another, as in a running sum of sums; nothing else may look.
    loop {
        let sums = found
            .iter()
            .filter(|other| other.0.op == LaneOp::Add)
            .map(|other| (root(&other.0), body.outputs[other.0.output].1))
            .collect_vec();
        let before = found.len();
        found.retain(|(accumulator, input)| {
            let takes = |&&(sum, elem): &&(Node, _)| {
                graph[sum].args.contains(input) && elem == body.outputs[accumulator.output].1
            };
            uses[input.index()] as usize
                == if accumulator.op == LaneOp::Add { sums.iter().filter(takes).count() } else { 1 }
        });
        if found.len() == before {
            return found;
        }
    }
}

impl Region {
    /// Whether a loop with this body only copies one element or record after another, or fills in
    /// one element.
    pub fn is_plain_copy(&self, carried: &[Carried]) -> bool {
        let mut graph = self.graph.clone();
        let repetition = repetition(&mut graph, self, carried);
        let (stores, events) = (self.memory.final_stores().collect_vec(), &self.memory.events);
        let moves = stores.iter().map(|store| match graph[store.value].kind {
            Kind::Load { stream, offset, elem, .. } if elem == store.elem => {
                Some((stream, store.stream, offset - store.offset))
            }
            _ => None,
        });
        let is_copy =
            matches!({ moves }.all_equal_value(), Ok(Some(_))) && events.len() == 2 * stores.len();
        let is_fill = matches!(&stores[..], [store] if events.len() == 1 && repetition.is_invariant(&graph, store.value));
        let steps = events.iter().map(|event| {
            repetition.step_of(&mut graph, &self.memory[event.stream].form)?.as_const()
        });
        let stored: u64 = stores.iter().map(|store| store.elem.bytes() as u64).sum();
        // Records that mix types have padding between their members.
        let most =
            if stores.iter().map(|store| store.elem).all_equal() { stored } else { 2 * stored };
        (is_copy || is_fill)
            && stores.iter().all(|store| self.graph.as_const(store.when).is_some())
            && { steps }
                .all(|step| step.is_some_and(|step| (stored..=most).contains(&step.unsigned_abs())))
    }

    /// An input that a loop with this body steps through records by, in elements, and the number of
    /// neighbouring elements that it takes from each. It must walk along another array too.
    pub fn record_size(&self, carried: &[Carried]) -> Option<(usize, usize)> {
        let mut graph = self.graph.clone();
        let repetition = repetition(&mut graph, self, carried);
        let places = self
            .memory
            .events
            .iter()
            .map(|event| (event.stream, event.elem.bytes() as i64, event.offset));
        let places = places.sorted_unstable().dedup().collect_vec();
        let (mut found, mut walks) = (None, false);
        for fields in places.chunk_by(|a, b| (a.0, a.1, a.2 + a.1) == *b) {
            let (stream, size, _) = fields[0];
            let step = repetition.step_of(&mut graph, &self.memory[stream].form)?;
            walks |= step.as_const().is_some_and(|step| step != 0);
            if let &[(atom, coef)] = &step.terms[..] {
                let Kind::Input { index, .. } = graph[atom].kind else { return None };
                let own = (coef == size && step.constant == 0).then_some((index, fields.len()))?;
                (*found.get_or_insert(own) == own).then_some(())?;
            }
        }
        found.filter(|_| walks)
    }

    /// How many trips of a loop with this body fill whole registers of `register_bytes` bytes;
    /// `None` if it does not walk through memory.
    pub fn trips_per_register(&self, carried: &[Carried], register_bytes: usize) -> Option<usize> {
        let mut graph = self.graph.clone();
        let repetition = repetition(&mut graph, self, carried);
        let spans =
            self.memory.events.iter().map(|event| (event.stream, event.offset..event.end()));
        let spans =
            spans.into_grouping_map().reduce(|a, _, b| a.start.min(b.start)..a.end.max(b.end));
        let trips = spans.into_iter().sorted_by_key(|span| span.0).filter_map(|(stream, span)| {
            let (step, span) = (
                repetition.step_of(&mut graph, &self.memory[stream].form)?,
                (span.end - span.start) as usize,
            );
            match step.as_const().map(|step| step.unsigned_abs() as usize) {
                Some(0) => None,
                Some(step) if step <= 2 * span => {
                    Some(register_bytes >> step.trailing_zeros().min(register_bytes.ilog2()))
                }
                // Rows far apart are put side by side, a few at a time.
                _ => Some((register_bytes / span.next_power_of_two()).clamp(1, 4)),
            }
        });
        trips.max()
    }
}
