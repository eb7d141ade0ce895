//! Recognizes a clamp or an absolute value by what it computes, however it is spelled.
//!
//! The expression must depend on one variable. It is evaluated over whole intervals of that
//! variable, as a line or a range, which proves the match for every input.

use super::bounds::{self, is_low_mask};
use super::{Fold, Graph, Kind, Node};
use crate::Range;
use itertools::Itertools;
use smallvec::SmallVec;

/// How far below its root an expression may reach the variable.
const DEPTH: u32 = 7;

/// What a node is while the variable stays in one interval.
#[derive(Clone, Copy)]
struct Piece {
    /// Slope and offset, if the node is linear in the variable.
    line: Option<(i128, i128)>,
    range: Range,
    /// Only as many low bits are right as the variable has.
    low_bits_only: bool,
}

/// An expression in `variable`, which is read as an integer of `bits` bits if its range is wider.
struct Expression<'a> {
    graph: &'a Graph,
    variable: Node,
    bits: Option<u32>,
}

impl Expression<'_> {
    fn on(&self, node: Node, interval: Range, depth: u32) -> Option<Piece> {
        let piece = |line: Option<(i128, i128)>, range: Range, low_bits_only: bool| {
            let along = |(slope, offset)| {
                interval.times(Range::exactly(slope)).plus(Range::exactly(offset))
            };
            let range = line.map_or(range, along);
            let line = range.single().map(|value| (0, value)).or(line);
            (range != Range::ANY).then_some(Piece { line, range, low_bits_only })
        };
        // Wrapping moves a line as a whole, unless it cuts it.
        let moved = |a: Piece, into: Range| {
            let by = into.wrap(a.range.lo) - a.range.lo;
            a.line
                .filter(|_| a.range.hi + by <= into.hi)
                .map(|(slope, offset)| (slope, offset + by))
        };
        let def = &self.graph[node];
        match def.kind {
            _ if node == self.variable => {
                return piece(Some((1, 0)), interval, self.bits.is_some());
            }
            Kind::Const(value) => return piece(None, Range::exactly(value), false),
            // The variable's place, read with the other sign.
            Kind::Load { stream, offset, elem, signed }
                if self.graph[self.variable].kind
                    == (Kind::Load { stream, offset, elem, signed: !signed }) =>
            {
                let into = Range::of_type(elem.bits(), signed);
                return piece(moved(self.on(self.variable, interval, depth)?, into), into, false);
            }
            Kind::Machine { .. } => return None,
            _ if self.graph.is_leaf(node) || node < self.variable || def.args.len() > 3 => {
                return None;
            }
            _ => {}
        }
        let args = def.args.iter().map(|&arg| self.on(arg, interval, depth.checked_sub(1)?));
        let args: SmallVec<[Piece; 3]> = args.collect::<Option<_>>()?;
        let ranges: SmallVec<[Range; 3]> = args.iter().map(|arg| arg.range).collect();
        let range = bounds::of(&def.kind, &ranges);
        let inexact = args.iter().any(|arg| arg.low_bits_only);
        match (&def.kind, &args[..]) {
            (Kind::Sum { coefs, constant }, _) => {
                let line = args.iter().zip(coefs).try_fold((0, *constant), |sum, (arg, &coef)| {
                    let (slope, offset) = arg.line.filter(|_| range != Range::ANY)?;
                    Some((sum.0 + slope.checked_mul(coef)?, sum.1 + offset.checked_mul(coef)?))
                });
                piece(line, range, inexact)
            }
            (&Kind::Wrap { bits, signed }, &[a]) if !inexact || Some(bits) <= self.bits => {
                piece(moved(a, Range::of_type(bits, signed)), range, false)
            }
            (Kind::Fold(fold @ (Fold::And | Fold::Or | Fold::Xor)), &[a, b]) => {
                let (a, b) = if a.range.single().is_some() { (b, a) } else { (a, b) };
                let line = match (fold, b.range.single()) {
                    (Fold::And, Some(-1)) | (Fold::Or | Fold::Xor, Some(0)) => a.line,
                    (Fold::Or, Some(-1)) => b.line,
                    (Fold::Xor, Some(-1)) => a.line.map(|(slope, offset)| (-slope, !offset)),
                    (Fold::And, Some(mask)) if is_low_mask(mask) => moved(a, Range::new(0, mask)),
                    _ => None,
                };
                piece(line, range, inexact)
            }
            (Kind::Select, &[condition, yes, no]) if !condition.low_bits_only => {
                Some(if condition.range.single()? == 0 { no } else { yes })
            }
            _ if inexact => None,
            (Kind::Fold(fold), &[a, b]) if a.range.hi <= b.range.lo || b.range.hi <= a.range.lo => {
                Some(if (a.range.hi <= b.range.lo) == (*fold == Fold::Min) { a } else { b })
            }
            _ => piece(None, range, false),
        }
    }

    /// Whether the low `bits` bits of `root` follow each line on its interval.
    fn follows(&self, root: Node, bits: u32, domain: Range, lines: &[(Range, i128, i128)]) -> bool {
        let low = |value: i128| Range::of_type(bits, false).wrap(value);
        lines.iter().all(|&(interval, slope, offset)| {
            let (lo, hi) = (interval.lo.max(domain.lo), interval.hi.min(domain.hi));
            // A test may put an end of the interval on either side, so the ends go alone.
            let parts = [(lo, lo), (lo + 1, hi - 1), (hi, hi)];
            lo > hi
                || parts.into_iter().filter(|(lo, hi)| lo <= hi).all(|(lo, hi)| {
                    let found =
                        self.on(root, Range::new(lo, hi), DEPTH).and_then(|piece| piece.line);
                    found.is_some_and(|found| {
                        (lo == hi || found.0 == slope)
                            && low(found.0 * lo + found.1) == low(slope * lo + offset)
                    })
                })
        })
    }
}

impl Expression<'_> {
    /// The side that the choices from `node` down take on the whole interval.
    fn chosen(&self, node: Node, interval: Range) -> Node {
        let (Kind::Select, &[condition, yes, no]) =
            (&self.graph[node].kind, &self.graph[node].args[..])
        else {
            return node;
        };
        match self.on(condition, interval, DEPTH).and_then(|piece| piece.range.single()) {
            Some(truth) => self.chosen(if truth == 0 { no } else { yes }, interval),
            None => node,
        }
    }

    /// The offset and shift, if `root` is `(variable + offset) >> shift` kept within `limits`.
    fn as_scaled(
        &self,
        root: Node,
        bits: u32,
        domain: Range,
        limits: Range,
    ) -> Option<(i128, u32)> {
        let graph = self.graph;
        let sides = |node: Node| {
            if graph[node].kind == Kind::Select { &graph[node].args[1..] } else { &[] }
        };
        let mut arms = sides(root).iter().flat_map(|arm| sides(*arm).iter().chain([arm]));
        arms.find_map(|&arm| {
            let (inner, shift) = match (&graph[arm].kind, &graph[arm].args[..]) {
                (Kind::Shr, &[inner, by]) => {
                    (inner, graph.as_const(by).filter(|&by| by < 32)? as u32)
                }
                _ => (arm, 0),
            };
            let is_wrapped = matches!(graph[inner].kind, Kind::Wrap { .. });
            let (terms, offset) =
                graph.as_sum(if is_wrapped { graph[inner].args[0] } else { inner });
            (terms[..] == [(self.variable, 1)]).then_some(())?;
            // The test for the top may lie at either end of the values that shift to it.
            let tops = [((limits.hi + 1) << shift) - 1, (limits.hi << shift) - 1];
            let fits = |top: i128| {
                let (from, to) = ((limits.lo << shift) - offset, top - offset);
                let (below, above) = (Range::new(domain.lo, from), Range::new(to + 1, domain.hi));
                let middle = Range::new(from + 1, to);
                self.chosen(root, middle) == arm
                    && self
                        .on(inner, middle, DEPTH)
                        .is_some_and(|piece| piece.line == Some((1, offset)))
                    && self.follows(
                        root,
                        bits,
                        domain,
                        &[(below, 0, limits.lo), (above, 0, limits.hi)],
                    )
            };
            tops.into_iter().any(fits).then_some((offset, shift))
        })
    }
}

impl Graph {
    /// A clamp or absolute value with the low `bits` bits of `root`. Its variable is one of the
    /// nodes on the way down from `test`.
    pub fn as_clamp_or_abs(&mut self, root: Node, test: Node, bits: u32) -> Option<Node> {
        let (mut variable, mut read_as) = (test, None);
        for _ in 0..DEPTH {
            let def = &self[variable];
            let mut varying = def.args.iter().filter(|&&arg| self.as_const(arg).is_none());
            let logic = def.args.iter().all(|&arg| self.range(arg).within(Range::MASK));
            let next = *varying.next().filter(|_| !self.is_leaf(variable))?;
            if varying.next().is_some() && !logic {
                return None;
            }
            if let Kind::Wrap { bits, .. } = def.kind {
                read_as = Some(bits);
            }
            variable = match self[next].kind {
                Kind::Load { elem, .. } if elem.bits() > 8 => self.wrap(next, elem.bits(), true),
                _ => next,
            };
            let too_wide =
                read_as.filter(|&width| width >= bits && !self.range(variable).fits(width, true));
            let mut readings = [variable, next].into_iter().dedup();
            if let Some(found) = readings.find_map(|read| {
                self.match_in(root, read, too_wide.filter(|_| read == variable), bits)
            }) {
                return Some(found);
            }
        }
        None
    }

    fn match_in(
        &mut self,
        root: Node,
        variable: Node,
        read_as: Option<u32>,
        bits: u32,
    ) -> Option<Node> {
        let domain = read_as.map_or(self.range(variable), |width| Range::of_type(width, true));
        if domain.within(Range::MASK) || domain.width() > 64 {
            return None;
        }
        let expression = Expression { graph: self, variable, bits: read_as };
        let at = |value| expression.on(root, Range::exactly(value), DEPTH)?.range.single();
        let (first, last) = (at(domain.lo)?, at(domain.hi)?);
        let (below, above) = (|hi| Range::new(domain.lo, hi), |lo| Range::new(lo, domain.hi));
        let is_abs = expression.follows(root, bits, domain, &[(below(0), -1, 0), (above(0), 1, 0)]);
        let clamp = [false, true].into_iter().find_map(|signed| {
            let (lo, hi) = [first, last].map(|end| Range::of_type(bits, signed).wrap(end)).into();
            let limits = (lo < hi).then(|| Range::new(lo, hi))?;
            let lines = [(below(lo), 0, lo), (limits, 1, 0), (above(hi), 0, hi)];
            let scale = expression.follows(root, bits, domain, &lines).then_some((0, 0));
            let scaled =
                || read_as.is_none().then(|| expression.as_scaled(root, bits, domain, limits))?;
            Some((limits, scale.or_else(scaled)?))
        });
        if !is_abs && clamp.is_none() {
            return None;
        }
        let exact = read_as.map_or(variable, |width| self.wrap(variable, width, true));
        let Some((Range { lo, hi }, (offset, shift))) = clamp else { return Some(self.abs(exact)) };
        let moved = self.sum([(exact, 1)], offset);
        let exact = self.shr_by(moved, shift);
        let raised = self.fold_with(Fold::Max, exact, lo);
        Some(self.fold_with(Fold::Min, raised, hi))
    }
}
