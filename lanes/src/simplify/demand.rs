//! Drops what only affects bits that nothing looks at.
//!
//! LLVM trims each lane on its own, so that lanes which were written alike come to differ in their
//! extensions and shifts. Here each is brought to the one form that its demanded bits allow.

use super::Body;
use crate::graph::{Fold, Graph, Kind, Node};
use crate::range::{Range, lane_for};

/// The demand of a user that needs the exact value.
pub const EXACT: u32 = 128;

/// How many low bits of operand `position` decide the low `bits` bits of `node`.
pub fn of_operand(graph: &Graph, node: Node, position: usize, bits: u32) -> u32 {
    let def = &graph[node];
    let last = def.args.last().and_then(|&last| graph.as_const(last));
    match (&def.kind, position, last) {
        (Kind::Fold(Fold::And), _, Some(mask @ 1..)) => bits.min(mask.ilog2() + 1),
        (Kind::Sum { .. } | Kind::Mul | Kind::Fold(Fold::And | Fold::Or | Fold::Xor), ..) => bits,
        (Kind::Select, 1.., _) | (Kind::Shl, 0, _) => bits,
        (Kind::Wrap { bits: own, .. }, ..) => bits.min(*own),
        (Kind::Shr, 0, Some(by)) if bits + by as u32 <= 64 => bits + by as u32,
        _ => EXACT,
    }
}

/// How many low bits of each node its users look at; zero for a dead one.
pub fn demands(
    graph: &Graph,
    body: &Body,
    of_operand: impl Fn(Node, usize, u32) -> u32,
) -> Vec<u32> {
    let mut demands = vec![0; graph.len()];
    let mut ask = |node: Node, bits: u32| demands[node.index()] = bits.max(demands[node.index()]);
    for store in &body.stores {
        ask(store.value, store.elem.bits());
        body.addresses[store.stream.index()]
            .into_iter()
            .chain([store.when])
            .for_each(|node| ask(node, EXACT));
    }
    body.risks.iter().for_each(|risk| ask(risk.when, EXACT));
    for (lanes, elem) in &body.outputs {
        lanes.iter().for_each(|&lane| ask(lane, if elem.bits() < 8 { EXACT } else { elem.bits() }));
    }
    for node in (0..graph.len()).rev().map(Node::at) {
        let bits = demands[node.index()];
        for (position, arg) in graph[node].args.iter().enumerate().filter(|_| bits > 0) {
            demands[arg.index()] = demands[arg.index()].max(of_operand(node, position, bits));
        }
    }
    demands
}

/// [`demands`], without regard to ranges.
pub fn exact_demands(graph: &Graph, body: &Body) -> Vec<u32> {
    demands(graph, body, |node, position, bits| of_operand(graph, node, position, bits))
}

/// A body with the same results, whose nodes may differ in the bits that are not demanded.
pub fn trim(graph: &mut Graph, body: &Body) -> Body {
    let demands = exact_demands(graph, body);
    body.rewritten(graph, |graph, old, args| {
        let bits = demands[old.index()];
        match graph[old].kind {
            Kind::Wrap { bits: own, .. } if bits <= own => Some(args[0]),
            Kind::Fold(Fold::And)
                if args.len() == 2 && graph.as_const(args[1])?.trailing_ones() >= bits =>
            {
                Some(args[0])
            }
            // LLVM clears the bits of a constant that do not matter, its sign among them.
            Kind::Sum { ref coefs, constant }
                if bits < 64 && graph.range(old).width() > lane_for(bits.into()).min(32) =>
            {
                let low = Range::of_type(bits, true);
                let terms: Vec<_> =
                    args.iter().zip(coefs).map(|(&arg, &coef)| (arg, low.wrap(coef))).collect();
                Some(graph.sum(terms, low.wrap(constant)))
            }
            Kind::Select if bits < 64 => {
                let choice = graph.select(args[0], args[1], args[2]);
                graph.as_clamp_or_abs(choice, args[0], bits)
            }
            Kind::Shr => {
                let width = lane_for(of_operand(graph, old, 0, bits).into());
                let narrow = (graph.range(args[0]).width() > width)
                    .then(|| graph.wrap(args[0], width, true))?;
                Some(graph.shr(narrow, args[1]))
            }
            _ => None,
        }
    })
}
