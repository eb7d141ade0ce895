//! Conditions and choices: what if-conversion leaves, brought back to plain arithmetic.

use super::{Fold, Graph, Kind, Node};
use crate::Range;

/// The truth tables of as many independent conditions as one word can hold.
const VARIABLES: [u64; 6] = [
    0xaaaa_aaaa_aaaa_aaaa,
    0xcccc_cccc_cccc_cccc,
    0xf0f0_f0f0_f0f0_f0f0,
    0xff00_ff00_ff00_ff00,
    0xffff_0000_ffff_0000,
    0xffff_ffff_0000_0000,
];
/// How many levels of logic a truth table covers.
const DEPTH: u32 = 10;

/// The truth table of each condition met so far.
#[derive(Default)]
struct Tables {
    known: Vec<(Node, u64)>,
    variables: usize,
}

impl Tables {
    fn of(&mut self, graph: &Graph, node: Node, depth: u32) -> Option<u64> {
        if let Some(&(_, table)) = self.known.iter().find(|known| known.0 == node) {
            return Some(table);
        }
        let def = &graph[node];
        let is_logic =
            depth > 0 && def.args.iter().all(|&arg| graph.range(arg).within(Range::MASK));
        let mut combine = |apply: fn(u64, u64) -> u64| {
            let mut tables = def.args.iter().map(|&arg| self.of(graph, arg, depth - 1));
            let first = tables.next()??;
            tables.try_fold(first, |all, table| Some(apply(all, table?)))
        };
        let table = match def.kind {
            Kind::Const(value) => value as u64,
            Kind::Fold(Fold::And) if is_logic => combine(|a, b| a & b)?,
            Kind::Fold(Fold::Or) if is_logic => combine(|a, b| a | b)?,
            Kind::Fold(Fold::Xor) if is_logic => combine(|a, b| a ^ b)?,
            _ => {
                self.variables += 1;
                *VARIABLES.get(self.variables - 1)?
            }
        };
        self.known.push((node, table));
        Some(table)
    }
}

impl Graph {
    /// The simplest part of a condition that is equivalent to the whole.
    pub fn simplest(&mut self, condition: Node) -> Node {
        let mut tables = Tables::default();
        match tables.of(self, condition, DEPTH) {
            Some(0) => self.constant(0),
            Some(u64::MAX) => self.constant(-1),
            Some(table) => tables
                .known
                .iter()
                .find(|known| known.1 == table)
                .map_or(condition, |known| known.0),
            None => condition,
        }
    }

    pub fn either(&mut self, a: Node, b: Node) -> Node {
        let any = self.fold(Fold::Or, &[a, b]);
        self.simplest(any)
    }

    pub fn implies(&mut self, a: Node, b: Node) -> bool {
        let unless = self.not(a);
        let holds = self.either(unless, b);
        self.as_const(holds) == Some(-1)
    }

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
            .or_else(|| self.as_extreme(condition, yes, no))
            .or_else(|| self.as_update(condition, yes, no))
            .or_else(|| self.as_update(opposite, no, yes))
            .unwrap_or(plain)
    }

    /// `a < b ? a : b` and its kin, `a < b ? b - a : a - b` among them.
    fn as_extreme(&mut self, condition: Node, yes: Node, no: Node) -> Option<Node> {
        let (Kind::Less, &[a, b]) = (&self[condition].kind, &self[condition].args[..]) else {
            return None;
        };
        if (yes, no) == (a, b) || (yes, no) == (b, a) {
            return Some(self.fold(if yes == a { Fold::Min } else { Fold::Max }, &[a, b]));
        }
        let is_difference = |node: Node, a: Node, b: Node| {
            let (terms, constant) = self.as_sum(node);
            constant == 0 && terms.len() == 2 && terms.contains(&(a, 1)) && terms.contains(&(b, -1))
        };
        let bounded = self.range(no).width_as(true) <= 64;
        (bounded && is_difference(yes, b, a) && is_difference(no, a, b)).then(|| self.abs(no))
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
            (Kind::Select, [_, arms @ ..]) => arms.iter().all(is_const),
            (Kind::Fold(Fold::Min | Fold::Max), [.., last]) => self.is_choice_of_constants(*last),
            (Kind::Fold(Fold::And | Fold::Or), [mask, value]) => is_mask(mask) && is_const(value),
            _ => is_mask(&node),
        }
    }
}
