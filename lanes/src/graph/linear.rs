//! Addresses as linear forms, in which constant distances show.

use super::{Graph, Kind, Node};
use crate::Range;
use smallvec::SmallVec;

/// A form with more terms than this stays one opaque term.
const MOST_TERMS: usize = 8;
/// How deep a form looks into nodes that it has not met before.
const DEPTH: u32 = 24;

/// A sum of multiples of nodes, modulo the size of the address space.
#[derive(Clone, PartialEq, Eq, Hash, Debug, Default)]
pub struct Linear {
    /// Sorted by node, with no zero coefficient.
    pub terms: SmallVec<[(Node, i64); 3]>,
    pub constant: i64,
}

impl Linear {
    pub fn of(node: Node) -> Self {
        Self { terms: smallvec::smallvec![(node, 1)], constant: 0 }
    }

    pub fn coef(&self, node: Node) -> i64 {
        self.terms.iter().find(|term| term.0 == node).map_or(0, |term| term.1)
    }

    /// `self + factor * other`.
    pub fn plus(mut self, other: &Self, factor: i64) -> Self {
        self.constant = self.constant.wrapping_add(other.constant.wrapping_mul(factor));
        for &(node, coef) in &other.terms {
            let coef = coef.wrapping_mul(factor);
            match self.terms.binary_search_by_key(&node, |term| term.0) {
                Ok(at) => self.terms[at].1 = self.terms[at].1.wrapping_add(coef),
                Err(at) => self.terms.insert(at, (node, coef)),
            }
        }
        self.terms.retain(|term| term.1 != 0);
        self
    }

    pub fn as_const(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }
}

impl Graph {
    pub fn linear(&mut self, node: Node) -> Linear {
        self.linear_within(node, DEPTH)
    }

    /// A node that equals the form, modulo the size of the address space.
    pub fn of_linear(&mut self, form: &Linear) -> Node {
        self.sum(form.terms.iter().map(|&(node, coef)| (node, coef.into())), form.constant.into())
    }

    fn linear_within(&mut self, node: Node, depth: u32) -> Linear {
        if let Some(known) = self.linear_forms.get(&node) {
            return known.clone();
        }
        let opened = depth.checked_sub(1).and_then(|depth| self.open(node, depth));
        let mut form =
            opened.filter(|form| form.terms.len() <= MOST_TERMS).unwrap_or(Linear::of(node));
        let space = Range::of_type(self.pointer_bits, true);
        let reduce = |value: &mut i64| *value = space.wrap((*value).into()) as i64;
        reduce(&mut form.constant);
        form.terms.iter_mut().for_each(|term| reduce(&mut term.1));
        form.terms.retain(|term| term.1 != 0);
        self.linear_forms.insert(node, form.clone());
        form
    }

    fn open(&mut self, node: Node, depth: u32) -> Option<Linear> {
        let args = self[node].args.clone();
        match self[node].kind {
            Kind::Const(_) | Kind::Sum { .. } => {
                let (terms, constant) = self.as_sum(node);
                let start = Linear { constant: constant as i64, ..Linear::default() };
                Some(terms.into_iter().fold(start, |form, (term, coef)| {
                    form.plus(&self.linear_within(term, depth), coef as i64)
                }))
            }
            Kind::Wrap { bits, .. } if bits >= self.pointer_bits => {
                Some(self.linear_within(args[0], depth))
            }
            Kind::Mul => {
                let (a, b) =
                    (self.linear_within(args[0], depth), self.linear_within(args[1], depth));
                let symbolic = Linear { constant: 0, ..a.clone() };
                let mut form = Linear::default().plus(&b, a.constant).plus(&symbolic, b.constant);
                for (&(x, p), &(y, q)) in itertools::iproduct!(&a.terms, &b.terms) {
                    form = form.plus(&Linear::of(self.mul(x, y)), p.wrapping_mul(q));
                }
                Some(form)
            }
            _ => None,
        }
    }
}
