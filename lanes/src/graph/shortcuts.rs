//! Shortcuts for zeros, as inverse transforms take them. Where the general formula gives what the
//! shortcut does, lanes need no choice between the two.

use super::{Fold, Graph, Kind, Node};
use crate::Range;
use rustc_hash::FxHashMap;

/// How many nodes one comparison may look at.
const MOST_STEPS: usize = 160;
/// A number of low bits that stands for the exact value of any bounded node.
const EXACT: u32 = 96;

/// A node, and how many of its low bits are zero.
pub type Zero = (Node, u32);

/// Brings expressions to a form in which their equality shows, given that some nodes are zero.
struct Normalizer<'a> {
    graph: &'a mut Graph,
    zeros: &'a [Zero],
    known: FxHashMap<(Node, u32), Node>,
}

impl Normalizer<'_> {
    /// A node with the same low `bits` bits.
    fn of(&mut self, node: Node, bits: u32) -> Node {
        if let Some(&known) = self.known.get(&(node, bits)) {
            return known;
        }
        self.known.insert((node, bits), node);
        let is_open = self.known.len() <= MOST_STEPS && bits < EXACT;
        let normal = is_open.then(|| self.opened(node, bits)).flatten().unwrap_or(node);
        self.known.insert((node, bits), normal);
        normal
    }

    fn opened(&mut self, node: Node, bits: u32) -> Option<Node> {
        let (def, signed) = (self.graph[node].clone(), self.graph.as_signed_load(node));
        let last = def.args.last().and_then(|&last| self.graph.as_const(last));
        match (def.kind, &def.args[..], last) {
            _ if self.zeros.iter().any(|zero| zero.0 == signed && zero.1 >= bits) => {
                Some(self.graph.constant(0))
            }
            // What is older than all the zeros does not depend on them.
            _ if self.zeros.iter().all(|zero| node < zero.0)
                && self.graph.range(node).width() <= 64 =>
            {
                None
            }
            (Kind::Wrap { bits: own, .. }, &[inner], _) if own >= bits => {
                Some(self.of(inner, bits))
            }
            (Kind::Wrap { bits: own, signed }, &[inner], _) => {
                let inner = self.of(inner, own);
                Some(self.graph.wrap(inner, own, signed))
            }
            (Kind::Sum { .. }, ..) => self.sum(node, bits),
            (Kind::Mul, &[a, b], _) => {
                let [(a, first), (b, second)] = [a, b].map(|factor| self.as_multiple(factor, bits));
                let product = self.graph.mul(a, b);
                Some(self.graph.sum([(product, first * second)], 0))
            }
            (Kind::Fold(Fold::And), &[inner, _], Some(mask @ 1..)) => {
                let inner = self.of(inner, bits.min(mask.ilog2() + 1));
                Some(self.graph.fold_with(Fold::And, inner, mask))
            }
            (Kind::Shr, &[inner, _], Some(by)) => {
                let whole = self.of(inner, bits + by as u32);
                // Low bits of the constant that no term has cannot carry.
                let (terms, constant) = self.graph.as_sum(whole);
                let common = terms.iter().fold(1 << by, |all, term| all | term.1).trailing_zeros();
                let rest = self.graph.sum(
                    terms.into_iter().map(|(term, coef)| (term, coef >> common)),
                    constant >> common,
                );
                let by = by as u32 - common;
                let rest = self.of(rest, bits + by);
                Some(self.graph.shr_by(rest, by))
            }
            _ => None,
        }
    }

    /// The normal form as a node and a small factor.
    fn as_multiple(&mut self, node: Node, bits: u32) -> (Node, i128) {
        let normal = self.of(node, bits);
        match self.graph.as_sum(normal) {
            (terms, 0) if terms.len() == 1 && Range::exactly(terms[0].1).fits(32, true) => terms[0],
            _ => (normal, 1),
        }
    }

    fn sum(&mut self, sum: Node, bits: u32) -> Option<Node> {
        let ((terms, mut constant), low) = (self.graph.as_sum(sum), Range::of_type(bits, true));
        let mut all = Vec::new();
        for (term, coef) in terms {
            let normal = self.of(term, bits);
            let (inner, offset) = self.graph.as_sum(normal);
            constant = low.wrap(constant.wrapping_add(offset.wrapping_mul(coef)));
            all.extend(
                inner.into_iter().map(|(term, own)| (term, low.wrap(own.wrapping_mul(coef)))),
            );
        }
        all.iter()
            .all(|term| Range::exactly(term.1).fits(64, true))
            .then(|| self.graph.sum(all, constant))
    }
}

impl Graph {
    /// Whether two nodes are known to have the same low `bits` bits wherever all `zeros` are zero.
    pub fn agree_at_zeros(&mut self, zeros: &[Zero], nodes: [Node; 2], bits: u32) -> bool {
        let mut normalizer = Normalizer { graph: self, zeros, known: FxHashMap::default() };
        let [a, b] = nodes.map(|node| normalizer.of(node, bits));
        a == b
    }

    /// The load with a sign of the place that `node` loads; any other node as it is.
    fn as_signed_load(&mut self, node: Node) -> Node {
        match self[node].kind {
            Kind::Load { elem, .. } => self.wrap(node, elem.bits(), true),
            _ => node,
        }
    }

    /// What is zero wherever `condition` holds.
    pub fn zeros_where(&mut self, condition: Node) -> Vec<Zero> {
        let tests =
            self.implied_by(condition).into_iter().filter(|&test| self[test].kind == Kind::Equal);
        let tested = tests.filter(|&test| self.as_const(self[test].args[1]) == Some(0));
        let mut pending: Vec<Zero> = tested.map(|test| (self[test].args[0], EXACT)).collect();
        let mut zeros = Vec::new();
        for _ in 0..MOST_STEPS {
            let Some((node, bits)) = pending.pop() else { break };
            match self[node].kind {
                Kind::Fold(Fold::Or) => {
                    pending.extend(self[node].args.iter().map(|&arg| (arg, bits)))
                }
                Kind::Wrap { bits: own, .. } => pending.push((self[node].args[0], own.min(bits))),
                _ => zeros.push((self.as_signed_load(node), bits)),
            }
        }
        zeros
    }
}
