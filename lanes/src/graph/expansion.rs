//! Sums written out down to what is no sum. Where paths to one term cancel, as they do all through
//! a transform, this bounds a sum far better than the ranges of its operands do.

use super::{Graph, Kind, Node};
use crate::Range;
use rustc_hash::FxHashMap;

/// Terms, sorted, and a constant.
type Expansion = (Vec<(Node, i128)>, i128);

pub struct Expansions {
    known: FxHashMap<Node, Expansion>,
    /// A sum with more terms than this counts as one term itself.
    most_terms: usize,
}

impl Default for Expansions {
    fn default() -> Self {
        Self::of_up_to(16)
    }
}

impl Expansions {
    pub fn of_up_to(most_terms: usize) -> Self {
        Self { known: FxHashMap::default(), most_terms }
    }

    pub fn of(&self, node: Node) -> Option<&Expansion> {
        self.known.get(&node)
    }

    /// Writes out `node`, if it is a sum. Its operands must have been added before.
    pub fn add(&mut self, graph: &Graph, node: Node) -> Option<()> {
        let Kind::Sum { coefs, constant } = &graph[node].kind else { return None };
        (coefs.len() <= self.most_terms).then_some(())?;
        let scaled =
            |a: i128, b: i128| a.checked_mul(b).filter(|product| product.unsigned_abs() < 1 << 64);
        let (mut terms, mut constant) = (Vec::new(), *constant);
        for (arg, &coef) in graph[node].args.iter().zip(coefs) {
            let Some((inner, offset)) = self.known.get(arg) else {
                terms.push((*arg, coef));
                continue;
            };
            constant += scaled(*offset, coef)?;
            inner.iter().try_for_each(|&(term, own)| {
                scaled(own, coef).map(|coef| terms.push((term, coef)))
            })?;
        }
        terms.sort_unstable();
        terms.dedup_by(|later, first| (later.0 == first.0).then(|| first.1 += later.1).is_some());
        terms.retain(|term| term.1 != 0);
        (terms.len() <= self.most_terms).then(|| _ = self.known.insert(node, (terms, constant)))
    }

    /// Takes `node` for the same as `other`.
    pub fn equate(&mut self, node: Node, other: Node) {
        self.known.extend(self.known.get(&other).cloned().map(|expansion| (node, expansion)));
    }

    /// The range of `node`, given those of the terms.
    pub fn range(&self, node: Node, of_term: impl Fn(Node) -> Range) -> Range {
        self.known.get(&node).map_or(Range::ANY, |(terms, constant)| {
            let terms = terms.iter().map(|&(term, coef)| of_term(term).times(Range::exactly(coef)));
            terms.fold(Range::exactly(*constant), Range::plus)
        })
    }
}
