//! Fixed-point idioms. Each rule gives a node with the same exact value, in narrower lanes.

use crate::graph::{Fold, Graph, Kind, Node};
use crate::target::Isa;
use crate::{Elem, LaneOp, Range};

/// The idiom that `node` is, if any.
pub fn find(graph: &mut Graph, isa: &Isa, node: Node) -> Option<Node> {
    let def = graph[node].clone();
    match (def.kind, &def.args[..]) {
        (Kind::Fold(fold @ (Fold::Min | Fold::Max)), &[value, bound]) => {
            let bound = graph.as_const(bound)?;
            let floored =
                (fold == Fold::Max && bound >= 0).then(|| floored(graph, value)).flatten();
            let clamp = clamp(graph, fold, floored.unwrap_or(value), bound);
            saturating_sum(graph, clamp).or(Some(clamp))
        }
        (Kind::Mul, &[a, b]) => unscaled(graph, a, b).or_else(|| unscaled(graph, b, a)),
        (Kind::Less, &[a, b]) => with_narrow_limit(graph, a, b),
        (Kind::Abs, &[difference]) => distance(graph, difference),
        (Kind::Shr, &[value, by]) => {
            let by = graph.as_const(by)? as u32;
            (average(graph, value, by))
                .or_else(|| high_product(graph, value, by))
                .or_else(|| isa.rounds_products.then(|| rounded_product(graph, value, by))?)
        }
        _ => None,
    }
}

/// A minimum or maximum with a constant, merged with a clamp below it.
fn clamp(graph: &mut Graph, fold: Fold, value: Node, bound: i128) -> Node {
    let held = graph.range(value);
    let inner = if graph[value].kind == Kind::Clamp { graph[value].args[0] } else { value };
    let (lo, hi) = if fold == Fold::Max { (bound, held.hi) } else { (held.lo, bound) };
    let args = [inner, graph.constant(lo), graph.constant(hi)];
    graph.add(Kind::Clamp, &args)
}

/// `(a * constant) * b` as `(a * b) * constant`, if the factors then fit 16 bits.
fn unscaled(graph: &mut Graph, scaled: Node, b: Node) -> Option<Node> {
    let (terms, 0) = graph.as_sum(scaled) else { return None };
    let &[(a, coef)] = &terms[..] else { return None };
    let gains = graph.range(scaled).width() > 16 && all_fit(graph, &[a, b], (Elem::I16, true));
    let product = gains.then(|| graph.mul(a, b))?;
    Some(graph.sum([(product, coef)], 0))
}

/// Whether at most `depth` steps compute a node from inputs and constants.
fn is_of_inputs(graph: &Graph, node: Node, depth: u32) -> bool {
    match graph[node].kind {
        Kind::Const(_) | Kind::Input { .. } => true,
        Kind::Load { .. } => false,
        _ => depth > 0 && graph[node].args.iter().all(|&arg| is_of_inputs(graph, arg, depth - 1)),
    }
}

/// `a < b`, where one side is a wide input and the other narrow. The input is cut down to the values
/// that make a difference, once for all lanes.
fn with_narrow_limit(graph: &mut Graph, a: Node, b: Node) -> Option<Node> {
    let is_limit = |graph: &Graph, node: Node| {
        graph.range(node).width() > 16
            && graph.as_const(node).is_none()
            && is_of_inputs(graph, node, 3)
    };
    let cut = |graph: &mut Graph, limit: Node, range: Range| {
        let args = [limit, graph.constant(range.lo), graph.constant(range.hi)];
        (range.width() <= 16).then(|| graph.add(Kind::Clamp, &args))
    };
    let (a, b) = match (is_limit(graph, a), is_limit(graph, b)) {
        (false, true) => (a, cut(graph, b, graph.range(a).plus(Range::new(0, 1)))?),
        (true, false) => (cut(graph, a, graph.range(b).plus(Range::MASK))?, b),
        _ => return None,
    };
    Some(graph.less(a, b))
}

/// A shifted sum of 17 bits, with zero for its negative values: a saturating difference of 16.
fn floored(graph: &mut Graph, shifted: Node) -> Option<Node> {
    let (Kind::Shr, &[sum, by]) = (&graph[shifted].kind, &graph[shifted].args[..]) else {
        return None;
    };
    let ((terms, constant), range) = (graph.as_sum(sum), graph.range(sum));
    (range.width() > 16 && range.lo < 0).then_some(())?;
    let sides = [1, -1].map(|sign| {
        let own = terms.iter().map(|&(term, coef)| (term, sign * coef)).filter(|term| term.1 > 0);
        graph.sum(own, 0.max(sign * constant))
    });
    let difference = all_fit(graph, &sides, (Elem::I16, false)).then(|| {
        graph.machine(LaneOp::USubSat, Elem::I16, &sides, Range::new(0, range.hi.max(0)))
    })?;
    Some(graph.shr(difference, by))
}

/// The types of at most 16 bits, in which these idioms exist, narrowest first.
const NARROW: [(Elem, bool); 4] =
    [(Elem::I8, false), (Elem::I8, true), (Elem::I16, false), (Elem::I16, true)];

fn all_fit(graph: &Graph, nodes: &[Node], (elem, signed): (Elem, bool)) -> bool {
    nodes.iter().all(|&node| graph.range(node).fits(elem.bits(), signed))
}

/// `[a, b]` and whether `b` is subtracted, if `node` is `a + b` or `a - b`.
fn two_terms(graph: &mut Graph, node: Node) -> Option<([Node; 2], bool)> {
    let (terms, constant) = graph.as_sum(node);
    match (&terms[..], constant) {
        (&[(a, 1), (b, 1)], 0) => Some(([a, b], false)),
        (&[(a, 1), (b, -1)] | &[(b, -1), (a, 1)], 0) => Some(([a, b], true)),
        (&[(a, 1)], _) if constant != 0 => {
            Some(([a, graph.constant(constant.abs())], constant < 0))
        }
        _ => None,
    }
}

fn saturating_sum(graph: &mut Graph, clamp: Node) -> Option<Node> {
    let sum = *graph[clamp].args.first()?;
    let (args, subtracts) = two_terms(graph, sum)?;
    let (elem, signed) = NARROW.into_iter().find(|&(elem, signed)| {
        let saturated = graph.range(sum).intersect(Range::of_type(elem.bits(), signed));
        saturated == graph.range(clamp) && all_fit(graph, &args, (elem, signed))
    })?;
    let op = match (signed, subtracts) {
        (false, false) => LaneOp::UAddSat,
        (false, true) => LaneOp::USubSat,
        (true, false) => LaneOp::SAddSat,
        (true, true) => LaneOp::SSubSat,
    };
    Some(graph.machine(op, elem, &args, graph.range(clamp)))
}

fn distance(graph: &mut Graph, difference: Node) -> Option<Node> {
    let (args, true) = two_terms(graph, difference)? else { return None };
    let range = graph.range(difference);
    let (elem, signed) = NARROW.into_iter().find(|&ty| all_fit(graph, &args, ty))?;
    (!range.fits(elem.bits(), true))
        .then(|| graph.machine(LaneOp::Distance { signed }, elem, &args, range.abs()))
}

/// Means of two values, and of three with weights 1, 2 and 1, without the extra bits of the sum.
fn average(graph: &mut Graph, sum: Node, by: u32) -> Option<Node> {
    let (terms, constant) = graph.as_sum(sum);
    let args: Vec<Node> = terms.iter().take(3).map(|term| term.0).collect();
    let elem =
        [Elem::I8, Elem::I16].into_iter().find(|&elem| all_fit(graph, &args, (elem, false)))?;
    if graph.range(sum).fits(elem.bits(), false) {
        return None;
    }
    let up = |graph: &mut Graph, a: Node, b: Node| {
        let range = graph.range(a).corners(graph.range(b), |a, b| (a + b + 1) >> 1);
        graph.machine(LaneOp::Average, elem, &[a, b], range)
    };
    let down = |graph: &mut Graph, a: Node, b: Node| {
        let (rounded, differing) = (up(graph, a, b), graph.fold(Fold::Xor, &[a, b]));
        let odd = graph.fold_with(Fold::And, differing, 1);
        let mean = graph.minus(rounded, odd);
        graph.tighten(mean, graph.range(a).corners(graph.range(b), |a, b| (a + b) >> 1));
        mean
    };
    let (a, middle, b) = match (&terms[..], constant, by) {
        (&[(a, 1), (b, 1)], 1, 1) => return Some(up(graph, a, b)),
        (&[(a, 1), (b, 1)], 0, 1) => return Some(down(graph, a, b)),
        (&[(a, 1), (b, 3)] | &[(b, 3), (a, 1)], 2, 2) => (a, b, b),
        (
            &[(a, 1), (b, 1), (m, 2)] | &[(a, 1), (m, 2), (b, 1)] | &[(m, 2), (a, 1), (b, 1)],
            2,
            2,
        ) => (a, m, b),
        _ => return None,
    };
    let outer = down(graph, a, b);
    Some(up(graph, outer, middle))
}

/// The factors of a product, or of a multiple.
fn factors(graph: &mut Graph, (term, coef): (Node, i128)) -> [Node; 2] {
    match (&graph[term].kind, &graph[term].args[..]) {
        (Kind::Mul, &[a, b]) if coef == 1 => [a, b],
        _ => [term, graph.constant(coef)],
    }
}

fn high_product(graph: &mut Graph, product: Node, by: u32) -> Option<Node> {
    let (terms, 0) = graph.as_sum(product) else { return None };
    let &[(term, coef)] = &terms[..] else { return None };
    if graph.range(product).width() <= 16 || coef == 1 && graph[term].kind != Kind::Mul {
        return None;
    }
    let [a, b] = factors(graph, (term, coef.checked_mul(1 << 16u32.saturating_sub(by))?));
    let high = |graph: &mut Graph, args: [Node; 2]| {
        let signed =
            [true, false].into_iter().find(|&signed| all_fit(graph, &args, (Elem::I16, signed)))?;
        let range = graph.range(args[0]).corners(graph.range(args[1]), |a, b| (a * b) >> 16);
        Some(graph.machine(LaneOp::MulHigh { signed }, Elem::I16, &args, range))
    };
    let top = high(graph, [a, b])
        .or_else(|| {
            // A byte can take the part of the scale that the constant has no room for.
            let factor = graph.as_const(b).filter(|&factor| factor > 0 && factor % 256 == 0)?;
            graph.range(a).fits(8, false).then_some(())?;
            let args = [graph.sum([(a, 256)], 0), graph.constant(factor / 256)];
            high(graph, args)
        })
        .or_else(|| {
            // A factor of 17 bits is a signed one of 16, plus 65536.
            let lowered = graph.constant(graph.as_const(b)? - (1 << 16));
            let partial = high(graph, [a, lowered])?;
            let whole = graph.plus(partial, a);
            graph.tighten(whole, graph.range(a).corners(graph.range(b), |a, b| (a * b) >> 16));
            Some(whole)
        })?;
    Some(graph.shr_by(top, by.saturating_sub(16)))
}

fn rounded_product(graph: &mut Graph, sum: Node, by: u32) -> Option<Node> {
    let (terms, constant) = graph.as_sum(sum);
    let &[(term, coef)] = &terms[..] else { return None };
    if !(1..=15).contains(&by) || constant != 1 << (by - 1) || graph.range(sum).width() <= 16 {
        return None;
    }
    let args = factors(graph, (term, coef << (15 - by)));
    let range = graph.range(sum).corners(Range::exactly(by.into()), |sum, by| sum >> by);
    let fits = all_fit(graph, &args, (Elem::I16, true)) && range.fits(16, true);
    fits.then(|| graph.machine(LaneOp::MulRound, Elem::I16, &args, range))
}

/// A sum with each pair of terms `(x ^ sign) - sign` as the absolute value of `x`.
pub fn with_absolute_values(graph: &mut Graph, sum: Node) -> Node {
    let (mut terms, constant) = graph.as_sum(sum);
    let mut changed = false;
    for at in 0..terms.len() {
        let (term, coef) = terms[at];
        let (Kind::Fold(Fold::Xor), &[x, sign]) = (&graph[term].kind, &graph[term].args[..]) else {
            continue;
        };
        let is_sign = matches!((&graph[sign].kind, &graph[sign].args[..]), (Kind::Less, &[of, zero]) if of == x && graph.as_const(zero) == Some(0));
        if let Some(other) =
            is_sign.then(|| terms.iter().position(|&other| other == (sign, -coef))).flatten()
        {
            (terms[at].0, terms[other].1, changed) = (graph.abs(x), 0, true);
        }
    }
    if changed { graph.sum(terms, constant) } else { sum }
}
