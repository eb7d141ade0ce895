//! The range of a node, from those of its operands.

use super::{Fold, Graph, Kind, Node};
use crate::Range;
use itertools::Itertools;
use smallvec::SmallVec;

/// How far below a sum [`Graph::related_range`] looks.
const RELATED_DEPTH: u32 = 4;
/// The most terms that it takes on.
const RELATED_TERMS: usize = 8;

/// The range of an operation on values in `args`.
pub fn of(kind: &Kind, args: &[Range]) -> Range {
    let truth = |always: bool, never: bool| match (always, never) {
        (true, _) => Range::exactly(-1),
        (_, true) => Range::exactly(0),
        _ => Range::MASK,
    };
    match (kind, args) {
        (Kind::Sum { coefs, constant }, _) => (args.iter().zip(coefs))
            .map(|(arg, &coef)| arg.times(Range::exactly(coef)))
            .fold(Range::exactly(*constant), Range::plus),
        (Kind::Mul, &[a, b]) => a.times(b),
        (Kind::Shl, &[a, by]) => {
            a.times(Range::new(1 << by.lo.clamp(0, 64), 1 << by.hi.clamp(0, 64)))
        }
        (Kind::Shr, &[a, by]) if a != Range::ANY => a.corners(by, |a, by| a >> by.clamp(0, 64)),
        (Kind::Div, &[a, by]) if by.lo > 0 || by.hi < 0 => a.corners(by, |a, by| a / by),
        (Kind::Div, &[a, by]) if a.lo >= 0 && by.lo >= 0 => Range::new(0, a.hi),
        (Kind::Div, &[a, _]) => Range::new(-a.abs().hi, a.abs().hi),
        (Kind::Rem, &[a, by]) => match (a.single(), by.single()) {
            (Some(a), Some(by)) if by != 0 => Range::exactly(a % by),
            _ => {
                let most = (by.abs().hi - 1).max(0);
                Range::new(a.lo.clamp(-most, 0), a.hi.clamp(0, most))
            }
        },
        (Kind::Fold(fold), _) => {
            args.iter().copied().reduce(|a, b| of_fold(*fold, a, b)).expect("a fold has operands")
        }
        (Kind::Abs, &[a]) => a.abs(),
        (Kind::Clamp, &[a, lo, hi]) => of_fold(Fold::Min, of_fold(Fold::Max, a, lo), hi),
        (Kind::Less, &[a, b]) => truth(a.hi < b.lo, a.lo >= b.hi),
        (Kind::Equal, &[a, b]) => truth(a.single().is_some() && a == b, a.hi < b.lo || b.hi < a.lo),
        (Kind::Select, &[condition, yes, no]) => match condition.single() {
            Some(0) => no,
            Some(_) => yes,
            None => yes.union(no),
        },
        (&Kind::Wrap { bits, signed }, &[a]) => of_wrapped(a, Range::of_type(bits, signed)),
        _ => Range::ANY,
    }
}

/// Where `range` lands when it wraps into `into`, whose size is a power of two.
fn of_wrapped(range: Range, into: Range) -> Range {
    let moved = range.plus(Range::exactly(into.wrap(range.lo) - range.lo));
    if moved.within(into) { moved } else { into }
}

fn of_fold(fold: Fold, a: Range, b: Range) -> Range {
    match (fold, a.single(), b.single()) {
        (Fold::Min, ..) => a.corners(b, i128::min),
        (Fold::Max, ..) => a.corners(b, i128::max),
        (Fold::And, Some(a), Some(b)) => Range::exactly(a & b),
        (Fold::Or, Some(a), Some(b)) => Range::exactly(a | b),
        (Fold::Xor, Some(a), Some(b)) => Range::exactly(a ^ b),
        (_, Some(_), None) => of_fold(fold, b, a),
        (Fold::Xor, _, Some(-1)) => Range::new(!a.hi, !a.lo),
        (Fold::And, _, Some(mask)) if is_low_mask(mask) => of_wrapped(a, Range::new(0, mask)),
        (Fold::And, _, Some(mask)) if is_low_mask(!mask) => Range::new(a.lo & mask, a.hi & mask),
        (Fold::And, ..) if a.lo >= 0 || b.lo >= 0 => {
            let most = |range: Range| if range.lo >= 0 { range.hi } else { i128::MAX };
            Range::new(0, most(a).min(most(b)))
        }
        _ => a.union(b).bit_hull(),
    }
}

/// Whether the set bits are the lowest ones.
pub fn is_low_mask(mask: i128) -> bool {
    mask >= 0 && mask & (mask + 1) == 0
}

impl Graph {
    /// The range of a sum of products that share a weight, such as `a * w + b * (255 - w)`.
    ///
    /// The sum is linear in the weight, so its extremes lie at the weight's own.
    pub fn related_range(&self, sum: Node) -> Range {
        let terms = &self[sum].args;
        let products = terms.iter().filter(|&&term| self[term].kind == Kind::Mul).count();
        if products == 0 || terms.len() > RELATED_TERMS {
            return self.range(sum);
        }
        let mut factors = Vec::new();
        self.collect_factors(sum, RELATED_DEPTH, &mut factors);
        let shared = factors.iter().copied().duplicates();
        let weights = shared.filter(|&weight| self.degree(sum, weight, RELATED_DEPTH) == 1).take(2);
        weights
            .map(|weight| [self.range(weight).lo, self.range(weight).hi].map(|end| (weight, end)))
            .multi_cartesian_product()
            .map(|fixed| self.range_with(sum, &fixed, RELATED_DEPTH))
            .reduce(Range::union)
            .unwrap_or(self.range(sum))
    }

    /// The operands of a node that is a polynomial in them, while `depth` lasts.
    fn polynomial_args(&self, node: Node, depth: u32) -> &[Node] {
        let def = &self[node];
        let opens =
            matches!(def.kind, Kind::Sum { .. } | Kind::Mul) && def.args.len() <= RELATED_TERMS;
        if opens && depth > 0 { &def.args } else { &[] }
    }

    fn collect_factors(&self, node: Node, depth: u32, factors: &mut Vec<Node>) {
        factors.push(node);
        for &arg in self.polynomial_args(node, depth) {
            self.collect_factors(arg, depth - 1, factors);
        }
    }

    fn degree(&self, node: Node, variable: Node, depth: u32) -> u32 {
        let args = self.polynomial_args(node, depth).iter();
        let degrees = args.map(|&arg| self.degree(arg, variable, depth - 1));
        match self[node].kind {
            _ if node == variable => 1,
            // One factor of a square counts as a value of its own.
            Kind::Mul if self[node].args[0] != self[node].args[1] => degrees.sum(),
            _ => degrees.max().unwrap_or(0),
        }
    }

    fn range_with(&self, node: Node, fixed: &[(Node, i128)], depth: u32) -> Range {
        if let Some(&(_, value)) = fixed.iter().find(|(variable, _)| *variable == node) {
            return Range::exactly(value);
        }
        let args = self.polynomial_args(node, depth);
        let untouched = fixed.iter().all(|&(variable, _)| self.degree(node, variable, depth) == 0);
        if untouched {
            return self.range(node);
        }
        let mut ranges: SmallVec<[Range; 4]> =
            args.iter().map(|&arg| self.range_with(arg, fixed, depth - 1)).collect();
        if self[node].kind == Kind::Mul && args[0] == args[1] {
            ranges[1] = self.range(args[1]);
        }
        of(&self[node].kind, &ranges)
    }
}
