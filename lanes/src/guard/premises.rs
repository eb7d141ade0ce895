//! Shortens a list of assumptions. Unrolling leaves many that compare one value with a constant,
//! and together they only say what interval it lies in.

use crate::Range;
use crate::graph::{Fold, Graph, Kind, Node};
use itertools::Itertools;
use std::collections::BTreeMap;

/// What a condition says of one node.
enum Claim {
    Within(Range),
    Not(i128),
}

fn claim(graph: &Graph, condition: Node) -> Option<(Node, Claim)> {
    let (test, holds) = graph.negated(condition).map_or((condition, true), |test| (test, false));
    let &[a, b] = &graph[test].args[..] else { return None };
    let (from, to) = (
        |lo| Claim::Within(Range { lo, ..Range::ANY }),
        |hi| Claim::Within(Range { hi, ..Range::ANY }),
    );
    Some(match (&graph[test].kind, graph.as_const(a), graph.as_const(b)) {
        (Kind::Equal, Some(value), None) | (Kind::Equal, None, Some(value)) => {
            let node = if graph.as_const(a).is_some() { b } else { a };
            (node, if holds { Claim::Within(Range::exactly(value)) } else { Claim::Not(value) })
        }
        (Kind::Less, Some(value), None) => (b, if holds { from(value + 1) } else { to(value) }),
        (Kind::Less, None, Some(value)) => (a, if holds { to(value - 1) } else { from(value) }),
        _ => return None,
    })
}

/// One condition that holds exactly where all of `assumptions` do.
pub fn combine(graph: &mut Graph, assumptions: &[Node]) -> Node {
    let (mut intervals, mut others) = (BTreeMap::new(), Vec::new());
    for &assumption in assumptions {
        match claim(graph, assumption) {
            Some((node, Claim::Within(range))) => {
                let known = intervals.entry(node).or_insert(graph.range(node));
                *known = Range { lo: range.lo.max(known.lo), hi: range.hi.min(known.hi) };
            }
            _ => others.push(assumption),
        }
    }
    others.retain(|&other| match claim(graph, other) {
        Some((node, Claim::Not(value))) => {
            intervals.get(&node).is_none_or(|known| (known.lo..=known.hi).contains(&value))
        }
        _ => true,
    });
    let bounds = intervals.into_iter().flat_map(|(node, Range { lo, hi })| {
        let (low, high) = (graph.constant(lo), graph.constant(hi));
        if lo == hi {
            vec![graph.equal(node, low)]
        } else {
            vec![graph.at_most(low, node), graph.at_most(node, high)]
        }
    });
    let mut tests = bounds.chain(others).collect_vec();
    tests.push(graph.constant(-1));
    graph.fold(Fold::And, &tests)
}
