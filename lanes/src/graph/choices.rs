//! Choices, which if-conversion leaves, brought back to plain arithmetic.

use super::{Fold, Graph, Kind, Node};
use crate::Range;

/// A number of low bits that stands for the exact value of any bounded node.
const EXACT: u32 = 96;

/// How far a choice is moved towards the operands in which its sides differ.
const SINKING_DEPTH: u32 = 6;

impl Graph {
    /// A node with the low `bits` bits of `condition ? yes : no`.
    pub fn choose(&mut self, condition: Node, yes: Node, no: Node, bits: u32) -> Node {
        if let Some(opposite) = self.negated(condition) {
            return self.choose(opposite, no, yes, bits);
        }
        let plain = self.select(condition, yes, no);
        if bits == 1 {
            return self.simplest(plain);
        }
        if self.as_const(condition).is_some() || yes == no {
            return plain;
        }
        let opposite = self.not(condition);
        (self.as_clamp_or_abs(plain, condition, bits))
            .or_else(|| self.as_extreme(condition, yes, no, bits))
            .or_else(|| self.as_update(condition, yes, no))
            .or_else(|| self.as_update(opposite, no, yes))
            .or_else(|| self.sunk(condition, yes, no, SINKING_DEPTH))
            .unwrap_or(plain)
    }

    /// `a < b ? a : b` and its kin, `a < b ? b - a : a - b` among them.
    fn as_extreme(&mut self, condition: Node, yes: Node, no: Node, bits: u32) -> Option<Node> {
        let (Kind::Less, &[a, b]) = (&self[condition].kind, &self[condition].args[..]) else {
            return None;
        };
        let [low_a, low_b, low_yes, low_no] =
            [a, b, yes, no].map(|node| self.low_bits_of(node, bits));
        if (low_yes, low_no) == (low_a, low_b) || (low_yes, low_no) == (low_b, low_a) {
            return Some(self.fold(if low_yes == low_a { Fold::Min } else { Fold::Max }, &[a, b]));
        }
        let is_difference = |node: Node, a: Node, b: Node| {
            let (terms, constant) = self.as_sum(node);
            constant == 0 && terms.len() == 2 && terms.contains(&(a, 1)) && terms.contains(&(b, -1))
        };
        let bounded = self.range(no).width_as(true) <= 64;
        (bounded && is_difference(yes, b, a) && is_difference(no, a, b)).then(|| self.abs(no))
    }

    /// One node for all that differ from `node` only above its low `bits` bits, as far as it shows.
    fn low_bits_of(&mut self, node: Node, bits: u32) -> Node {
        let def = self[node].clone();
        match (def.kind, def.args.last().and_then(|&last| self.as_const(last))) {
            (Kind::Wrap { bits: own, .. }, _) if own >= bits => self.low_bits_of(def.args[0], bits),
            (Kind::Load { elem, .. }, _) if elem.bits() >= bits => {
                self.wrap(node, elem.bits(), true)
            }
            (Kind::Const(_), _) if bits <= 64 => self.wrap(node, bits, true),
            (Kind::Shr, Some(by)) => {
                let whole = self.low_bits_of(def.args[0], bits + by as u32);
                self.intern(Kind::Shr, &[whole, def.args[1]], Range::ANY)
            }
            _ => node,
        }
    }

    /// `condition ? f(a) : f(b)` as `f(condition ? a : b)`, so that `f` is computed once. One side
    /// may be negated.
    fn sunk(&mut self, condition: Node, yes: Node, no: Node, depth: u32) -> Option<Node> {
        let (range, depth) = (self.range(yes).union(self.range(no)), depth.checked_sub(1)?);
        let negation_of =
            |graph: &Self, node: Node| match (&graph.as_sum(node).0[..], graph.as_sum(node).1) {
                (&[(inner, -1)], 0) => Some(inner),
                _ => None,
            };
        let below = |graph: &mut Self, yes: Node, no: Node| {
            let plain = graph.select(condition, yes, no);
            let is_open = graph[plain].kind == Kind::Select;
            let simpler = is_open.then(|| {
                graph
                    .as_clamp_or_abs(plain, condition, EXACT)
                    .or_else(|| graph.sunk(condition, yes, no, depth))
            });
            simpler.flatten().unwrap_or(plain)
        };
        let (a, b) = (self[yes].clone(), self[no].clone());
        let found = match (negation_of(self, yes), negation_of(self, no)) {
            (Some(inner), None) | (None, Some(inner)) => {
                let negates_yes = negation_of(self, yes).is_some();
                let (yes, no) = if negates_yes { (inner, no) } else { (yes, inner) };
                let magnitude = if yes == no { yes } else { self.sunk(condition, yes, no, depth)? };
                let negates = if negates_yes { condition } else { self.not(condition) };
                let flipped = self.fold(Fold::Xor, &[magnitude, negates]);
                self.minus(flipped, negates)
            }
            _ if matches!((&a.kind, &b.kind), (Kind::Sum { .. }, Kind::Sum { .. })) => {
                let ((mut own, yes_constant), (mut other, no_constant)) =
                    (self.as_sum(yes), self.as_sum(no));
                let mut common: Vec<_> =
                    own.iter().copied().filter(|term| other.contains(term)).collect();
                [&mut own, &mut other]
                    .into_iter()
                    .for_each(|terms| terms.retain(|term| !common.contains(term)));
                let (yes, no) = (self.sum(own, 0), self.sum(other, no_constant - yes_constant));
                (!common.is_empty()).then_some(())?;
                common.push((below(self, yes, no), 1));
                self.sum(common, yes_constant)
            }
            _ if a.kind == b.kind && !self.is_leaf(yes) && a.args.len() == b.args.len() => {
                let commutes = matches!(a.kind, Kind::Mul | Kind::Fold(_));
                let is_own = |args: &[Node], others: &[Node], at: usize| {
                    if commutes { !others.contains(&args[at]) } else { others[at] != args[at] }
                };
                let [at, other] = [(&a.args, &b.args), (&b.args, &a.args)].map(|(args, others)| {
                    itertools::Itertools::exactly_one(
                        (0..args.len()).filter(|&at| is_own(args, others, at)),
                    )
                    .ok()
                });
                let mut args = a.args.clone();
                let varies = |at: usize| {
                    self.as_const(args[at]).is_none()
                        && !(at == 1 && matches!(a.kind, Kind::Div | Kind::Rem))
                };
                let (at, other) = (
                    at.filter(|&at| {
                        varies(at) && a.args[0] != a.args[a.args.len() - 1] || a.args.len() == 1
                    })?,
                    other?,
                );
                args[at] = below(self, a.args[at], b.args[other]);
                self.rebuild(&a.kind, &args, range)
            }
            _ => return None,
        };
        self.tighten(found, range);
        Some(found)
    }

    /// `condition ? old + x : old` as `old + (condition ? x : 0)`, so that reductions show.
    fn as_update(&mut self, condition: Node, new: Node, old: Node) -> Option<Node> {
        let (def, range, zero) = (self[new].clone(), self.range(old), self.constant(0));
        if self.as_const(old).is_some() {
            return None;
        }
        match (def.kind, &def.args[..]) {
            (Kind::Sum { .. }, [_] | [_, _]) => {
                let (mut terms, constant) = self.as_sum(new);
                terms.remove(terms.iter().position(|&term| term == (old, 1))?);
                let step = self.sum(terms, constant);
                let step = self.select(condition, step, zero);
                Some(self.plus(old, step))
            }
            (Kind::Fold(fold @ (Fold::Or | Fold::Xor)), &[a, b]) if a == old || b == old => {
                let step = self.select(condition, if a == old { b } else { a }, zero);
                Some(self.fold(fold, &[old, step]))
            }
            (Kind::Fold(fold @ (Fold::Min | Fold::Max)), &[a, b])
                if (a == old || b == old) && range.width() <= 64 =>
            {
                let neutral = self.constant(if fold == Fold::Max { range.lo } else { range.hi });
                let step =
                    self.add(Kind::Select, &[condition, if a == old { b } else { a }, neutral]);
                Some(self.fold(fold, &[old, step]))
            }
            // The last of a rising or falling series of constants whose condition holds.
            (Kind::Const(value), _) if self.is_choice_of_constants(old) => {
                let (fold, neutral) = match value {
                    _ if value >= range.hi => (Fold::Max, range.lo),
                    _ if value <= range.lo => (Fold::Min, range.hi),
                    _ => return None,
                };
                let neutral = self.constant(neutral);
                let step = self.add(Kind::Select, &[condition, new, neutral]);
                Some(self.fold(fold, &[old, step]))
            }
            _ => None,
        }
    }

    fn is_choice_of_constants(&self, node: Node) -> bool {
        let is_const = |&arg: &Node| self.as_const(arg).is_some();
        let is_mask = |&arg: &Node| self.range(arg).within(Range::MASK);
        match (&self[node].kind, &self[node].args[..]) {
            (Kind::Select, [_, arms @ ..]) => {
                arms.iter().all(|arm| is_const(arm) || self.is_choice_of_constants(*arm))
            }
            (Kind::Fold(Fold::Min | Fold::Max), [.., last]) => self.is_choice_of_constants(*last),
            (Kind::Fold(Fold::And | Fold::Or), [mask, value]) => is_mask(mask) && is_const(value),
            _ => is_mask(&node),
        }
    }
}
