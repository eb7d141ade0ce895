//! Sees through two 16-bit numbers that are kept in one 32-bit integer.
//!
//! Code that adds such integers does two sums at once, and borrows between the halves cancel in
//! the end. Here the two sums are made separately, so that each gets a narrow lane of its own.

use super::Body;
use crate::Range;
use crate::graph::{Fold, Graph, Kind, Node};
use rustc_hash::FxHashMap;

const HALF: u32 = 16;

/// For a node that equals `low + 65536 * high` modulo 2^32, those two.
type Halves = FxHashMap<Node, [Node; 2]>;

/// The same body, with the halves that are taken out of such integers computed on their own.
pub fn separate(graph: &mut Graph, body: &Body) -> Body {
    let mut halves = Halves::default();
    body.rewritten(graph, |graph, old, args| {
        let (kind, range) = (graph[old].kind.clone(), graph.range(old));
        let whole = graph.rebuild(&kind, args, range);
        let known = |index: usize| args.get(index).and_then(|arg| halves.get(arg)).copied();
        let found = match (&kind, known(0)) {
            (Kind::Sum { .. }, _) => of_sum(graph, &halves, whole),
            (Kind::Wrap { bits: 32.., .. }, found) => found,
            (Kind::Fold(Fold::Xor), _) => of_absolute_values(graph, &halves, args),
            (&Kind::Wrap { bits: HALF, signed }, Some([low, _])) => {
                return Some(graph.wrap(low, HALF, signed));
            }
            (Kind::Shr, Some([low, high])) if graph.as_const(args[1]) == Some(HALF.into()) => {
                let signed = [false, true]
                    .into_iter()
                    .find(|&signed| graph.range(args[0]).fits(32, signed))?;
                let carry = graph.shr_by(low, HALF);
                let carried = graph.plus(high, carry);
                return Some(graph.wrap(carried, HALF, signed));
            }
            _ => None,
        };
        halves.extend(
            found
                .filter(|pair| pair.iter().all(|&half| graph.range(half).fits(31, true)))
                .map(|pair| (whole, pair)),
        );
        Some(whole)
    })
}

fn of_sum(graph: &mut Graph, halves: &Halves, sum: Node) -> Option<[Node; 2]> {
    let split = |value: i128| {
        let low = Range::of_type(HALF, true).wrap(value);
        (low, Range::of_type(HALF, true).wrap((value - low) >> HALF))
    };
    let (terms, constant) = graph.as_sum(sum);
    let is_packed = |&(term, coef): &(Node, i128)| {
        halves.contains_key(&term) || split(coef).0.abs() <= 1 && split(coef).1.abs() == 1
    };
    if !terms.iter().any(is_packed) {
        return None;
    }
    let (mut lows, mut highs) = (Vec::new(), Vec::new());
    for (term, coef) in terms {
        let ((below, above), pair) = (split(coef), halves.get(&term));
        let low = pair.map_or(term, |pair| pair[0]);
        lows.push((low, below));
        highs.extend([(low, above)].into_iter().chain(pair.map(|pair| (pair[1], below))));
    }
    Some([graph.sum(lows, split(constant).0), graph.sum(highs, split(constant).1)])
}

/// `(a + s) ^ s`, where `s` has all ones in each half of `a` that is negative.
fn of_absolute_values(graph: &mut Graph, halves: &Halves, args: &[Node]) -> Option<[Node; 2]> {
    let &[p, q] = args else { return None };
    let pair = [(p, q), (q, p)].into_iter().find_map(|(signs, sum)| {
        let (&[(bits, 0xffff)], 0) = (&graph.as_sum(signs).0[..], graph.as_sum(signs).1) else {
            return None;
        };
        let operand = |node: Node, kind: Kind, constant: i128| {
            let def = &graph[node];
            (def.kind == kind
                && def.args.len() == 2
                && graph.as_const(def.args[1]) == Some(constant))
            .then(|| def.args[0])
        };
        let shifted = operand(operand(bits, Kind::Fold(Fold::And), 0x1_0001)?, Kind::Shr, 15)?;
        let (terms, 0) = graph.as_sum(sum) else { return None };
        let (&[(a, 1), (s, 1)], pair) = (&terms[..], halves.get(&shifted)?) else { return None };
        [(a, s), (s, a)]
            .into_iter()
            .any(|(a, s)| s == signs && halves.get(&a) == Some(pair))
            .then_some(*pair)
    })?;
    pair.iter()
        .all(|&half| graph.range(half).abs().fits(HALF, true))
        .then(|| pair.map(|half| graph.abs(half)))
}
