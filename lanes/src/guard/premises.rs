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

/// A node that is `variable + offset`, as a counter is, while `variable` stays in `domain`.
struct Counter {
    variable: Node,
    offset: i128,
    domain: Range,
}

fn counter(graph: &Graph, node: Node) -> Counter {
    let mut found = Counter { variable: node, offset: 0, domain: Range::ANY };
    loop {
        let (sum, limits) = match graph[found.variable].kind {
            Kind::Wrap { bits, signed } => {
                (graph[found.variable].args[0], Range::of_type(bits, signed))
            }
            _ => (found.variable, Range::ANY),
        };
        let (mut variable, mut step) = (sum, 0);
        while let (&[(inner, 1)], constant) =
            (&graph.as_sum(variable).0[..], graph.as_sum(variable).1)
            && inner != variable
        {
            (variable, step) = (inner, step + constant);
        }
        if variable == sum || graph.range(variable).width() > 64 {
            return found;
        }
        let domain = lowered(common(found.domain, limits), step);
        found = Counter { variable, offset: found.offset + step, domain };
    }
}

/// The part that both ranges have, which may be empty.
fn common(a: Range, b: Range) -> Range {
    Range { lo: a.lo.max(b.lo), hi: a.hi.min(b.hi) }
}

fn lowered(range: Range, by: i128) -> Range {
    Range { lo: range.lo - by, hi: range.hi - by }
}

/// One condition that holds where all of `assumptions` do and no counter in them wraps.
pub fn combine(graph: &mut Graph, assumptions: &[Node]) -> Node {
    let (mut intervals, mut others) = (BTreeMap::new(), Vec::new());
    for &assumption in assumptions {
        match claim(graph, assumption) {
            Some((node, Claim::Within(range))) => {
                let Counter { variable, offset, domain } = counter(graph, node);
                let known = intervals.entry(variable).or_insert(graph.range(variable));
                *known = common(common(*known, domain), lowered(range, offset));
            }
            _ => others.push(assumption),
        }
    }
    others.retain(|&other| match claim(graph, other) {
        Some((node, Claim::Not(value))) => {
            let Counter { variable, offset, domain } = counter(graph, node);
            intervals.get(&variable).is_none_or(|known| {
                !known.within(domain) || (known.lo..=known.hi).contains(&(value - offset))
            })
        }
        _ => true,
    });
    if intervals.values().any(|known| known.lo > known.hi) {
        return graph.constant(0);
    }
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
