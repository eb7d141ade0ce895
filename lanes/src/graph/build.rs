//! Makes nodes in canonical form. Every rule here keeps the exact value.

use super::bounds::is_low_mask;
use super::{Fold, Graph, Kind, Node};
use crate::{Elem, LaneOp, Range};
use smallvec::SmallVec;

impl Graph {
    /// The node for `kind` on `args`, through the rules of its kind. Leaves and machine operations
    /// take the range that is given.
    pub fn rebuild(&mut self, kind: &Kind, args: &[Node], range: Range) -> Node {
        match (kind, args) {
            (Kind::Sum { coefs, constant }, _) => {
                self.sum(args.iter().copied().zip(coefs.iter().copied()), *constant)
            }
            (Kind::Mul, &[a, b]) => self.mul(a, b),
            (Kind::Shl, &[a, by]) => self.shl(a, by),
            (Kind::Shr, &[a, by]) => self.shr(a, by),
            (Kind::Div, &[a, by]) => self.div(a, by),
            (Kind::Rem, &[a, by]) => self.rem(a, by),
            (Kind::Fold(fold), _) => self.fold(*fold, args),
            (Kind::Abs, &[a]) => self.abs(a),
            (Kind::Select, &[condition, yes, no]) => self.select(condition, yes, no),
            (&Kind::Wrap { bits, signed }, &[a]) => self.wrap(a, bits, signed),
            (Kind::Less | Kind::Equal | Kind::Clamp, _) => self.add(kind.clone(), args),
            _ => self.intern(kind.clone(), args, range),
        }
    }

    pub fn sum(&mut self, terms: impl IntoIterator<Item = (Node, i128)>, constant: i128) -> Node {
        let mut terms: SmallVec<[(Node, i128); 4]> = terms.into_iter().collect();
        terms.sort_unstable();
        let (mut args, mut coefs) = (SmallVec::<[Node; 4]>::new(), SmallVec::<[i128; 2]>::new());
        let mut constant = constant;
        for same in terms.chunk_by(|a, b| a.0 == b.0) {
            let (node, coef) = (same[0].0, same.iter().map(|term| term.1).sum::<i128>());
            let folded = self.as_const(node).and_then(|value| value.checked_mul(coef));
            match folded.filter(|&value| Range::exactly(value) != Range::ANY) {
                Some(value) => constant += value,
                None if coef == 0 => {}
                None => {
                    args.push(node);
                    coefs.push(coef);
                }
            }
        }
        match (&args[..], &coefs[..], constant) {
            ([], ..) => self.constant(constant),
            (&[only], [1], 0) => only,
            _ => self.add(Kind::Sum { coefs, constant }, &args),
        }
    }

    pub fn plus(&mut self, a: Node, b: Node) -> Node {
        self.sum([(a, 1), (b, 1)], 0)
    }

    pub fn minus(&mut self, a: Node, b: Node) -> Node {
        self.sum([(a, 1), (b, -1)], 0)
    }

    pub fn mul(&mut self, a: Node, b: Node) -> Node {
        match (self.as_const(a), self.as_const(b)) {
            (_, Some(factor)) => self.sum([(a, factor)], 0),
            (Some(factor), _) => self.sum([(b, factor)], 0),
            _ => {
                let product = self.add(Kind::Mul, &[a.min(b), a.max(b)]);
                if a == b {
                    self.tighten(product, self.range(a).abs().times(self.range(a).abs()));
                }
                product
            }
        }
    }

    pub fn shl(&mut self, a: Node, by: Node) -> Node {
        match self.as_const(by) {
            Some(by) => self.sum([(a, 1 << by)], 0),
            None => self.add(Kind::Shl, &[a, by]),
        }
    }

    pub fn shr(&mut self, a: Node, by: Node) -> Node {
        let Some(amount) = self.as_const(by) else { return self.add(Kind::Shr, &[a, by]) };
        let (amount, range) = (amount as u32, self.range(a));
        if let Some((factor, zeros)) = self.without_factor_of_two(a, amount) {
            return self.shr_by(factor, amount - zeros);
        }
        // A sign bit, alone or repeated, is a comparison with zero.
        let signed = match self[a].kind {
            _ if amount == 0 => return a,
            _ if range.lo < 0 && range.hi >= 0 && range.fits(amount + 1, true) => a,
            Kind::Wrap { .. } | Kind::Load { .. }
                if range == Range::of_type(amount + 1, false) && range.width() == amount + 1 =>
            {
                self.wrap(a, amount + 1, true)
            }
            _ => return self.add(Kind::Shr, &[a, by]),
        };
        let zero = self.constant(0);
        let is_negative = self.less(signed, zero);
        self.sum([(is_negative, if signed == a { 1 } else { -1 })], 0)
    }

    /// A sum divided by the greatest power of two, up to `2^most`, that divides all of it, and the
    /// exponent.
    fn without_factor_of_two(&mut self, sum: Node, most: u32) -> Option<(Node, u32)> {
        let Kind::Sum { coefs, constant } = &self[sum].kind else { return None };
        let zeros = coefs.iter().fold(*constant, |all, coef| all | coef).trailing_zeros().min(most);
        let (terms, constant) = (zeros > 0).then(|| self.as_sum(sum))?;
        Some((
            self.sum(
                terms.into_iter().map(|(term, coef)| (term, coef >> zeros)),
                constant >> zeros,
            ),
            zeros,
        ))
    }

    pub fn shr_by(&mut self, a: Node, by: u32) -> Node {
        let by = self.constant(by.into());
        self.shr(a, by)
    }

    /// The shift that divides `a` by `by`, if there is one.
    fn dividing_shift(&self, a: Node, by: Node) -> Option<u32> {
        let by = self.as_const(by).filter(|&by| by > 0 && is_low_mask(by - 1))?;
        (self.range(a).lo >= 0).then_some(by.trailing_zeros())
    }

    pub fn div(&mut self, a: Node, by: Node) -> Node {
        match self.dividing_shift(a, by) {
            Some(shift) => self.shr_by(a, shift),
            None => self.add(Kind::Div, &[a, by]),
        }
    }

    pub fn rem(&mut self, a: Node, by: Node) -> Node {
        match self.dividing_shift(a, by) {
            Some(shift) => self.fold_with(Fold::And, a, (1 << shift) - 1),
            None => {
                let a = self.without_remainders(a, by);
                self.add(Kind::Rem, &[a, by])
            }
        }
    }

    /// A sum with the same remainder, whose terms are not reduced first. A running sum that is
    /// reduced in every trip so becomes a plain sum, reduced once.
    fn without_remainders(&mut self, sum: Node, by: Node) -> Node {
        let (mut terms, constant) = self.as_sum(sum);
        for (term, coef) in &mut terms {
            let def = &self[*term];
            if def.kind == Kind::Rem && def.args[1] == by && *coef > 0 {
                *term = Some(def.args[0]).filter(|&all| self.range(all).lo >= 0).unwrap_or(*term);
            }
        }
        let whole = self.sum(terms, constant);
        let is_small = [sum, whole].iter().all(|&node| self.range(node).fits(31, false));
        if is_small && self.as_const(by).is_some() { whole } else { sum }
    }

    pub fn fold_with(&mut self, fold: Fold, a: Node, constant: i128) -> Node {
        let constant = self.constant(constant);
        self.fold(fold, &[a, constant])
    }

    /// Its operands are sorted, with the one constant last.
    pub fn fold(&mut self, fold: Fold, args: &[Node]) -> Node {
        let (constants, mut rest): (SmallVec<[Node; 4]>, SmallVec<[Node; 4]>) =
            args.iter().copied().partition(|&arg| self.as_const(arg).is_some());
        rest.sort_unstable();
        if fold != Fold::Xor {
            rest.dedup();
        }
        if !constants.is_empty() {
            let constant = self.add(Kind::Fold(fold), &constants);
            let value = self.as_const(constant).expect("constants fold");
            if let &[only] = &rest[..]
                && let Some(simpler) = self.fold_one(fold, only, value)
            {
                return simpler;
            }
            let neutral = matches!((fold, value), (Fold::And, -1) | (Fold::Or | Fold::Xor, 0));
            if !neutral || rest.is_empty() {
                rest.push(constant);
            }
        }
        if let &[only] = &rest[..] { only } else { self.add(Kind::Fold(fold), &rest) }
    }

    fn fold_one(&mut self, fold: Fold, a: Node, constant: i128) -> Option<Node> {
        let range = self.range(a);
        match fold {
            Fold::Min if range.hi <= constant => Some(a),
            Fold::Max if range.lo >= constant => Some(a),
            Fold::Or if constant == -1 => Some(self.constant(-1)),
            Fold::Xor if constant == -1 => self.negated(a),
            Fold::Xor
                if constant > 1
                    && is_low_mask(constant)
                    && range.within(Range::new(0, constant)) =>
            {
                Some(self.sum([(a, -1)], constant))
            }
            Fold::And if is_low_mask(constant) => match constant.count_ones() {
                _ if range.within(Range::new(0, constant)) => Some(a),
                bits @ (8 | 16 | 32 | 64) => Some(self.wrap(a, bits, false)),
                _ => None,
            },
            _ => None,
        }
    }

    pub fn not(&mut self, a: Node) -> Node {
        self.fold_with(Fold::Xor, a, -1)
    }

    /// `x`, if the node is the complement of `x`.
    pub fn negated(&self, node: Node) -> Option<Node> {
        match (&self[node].kind, &self[node].args[..]) {
            (Kind::Fold(Fold::Xor), &[a, b]) if self.as_const(b) == Some(-1) => Some(a),
            _ => None,
        }
    }

    pub fn abs(&mut self, a: Node) -> Node {
        if self.range(a).lo >= 0 { a } else { self.add(Kind::Abs, &[a]) }
    }

    pub fn less(&mut self, a: Node, b: Node) -> Node {
        self.add(Kind::Less, &[a, b])
    }

    pub fn at_most(&mut self, a: Node, b: Node) -> Node {
        let greater = self.less(b, a);
        self.not(greater)
    }

    pub fn equal(&mut self, a: Node, b: Node) -> Node {
        self.add(Kind::Equal, &[a, b])
    }

    pub fn select(&mut self, condition: Node, yes: Node, no: Node) -> Node {
        if let Some(opposite) = self.negated(condition) {
            return self.select(opposite, no, yes);
        }
        match (self.as_const(condition), self.as_const(yes), self.as_const(no)) {
            _ if yes == no => yes,
            (Some(0), ..) => no,
            (Some(_), ..) => yes,
            (_, _, Some(0)) => self.fold(Fold::And, &[condition, yes]),
            (_, Some(-1), _) => self.fold(Fold::Or, &[condition, no]),
            (_, Some(0), _) => {
                let opposite = self.not(condition);
                self.fold(Fold::And, &[opposite, no])
            }
            (_, _, Some(-1)) if self.range(yes).within(Range::MASK) => {
                let opposite = self.not(condition);
                self.fold(Fold::Or, &[opposite, yes])
            }
            _ => self.add(Kind::Select, &[condition, yes, no]),
        }
    }

    pub fn wrap(&mut self, a: Node, bits: u32, signed: bool) -> Node {
        if self.range(a).fits(bits, signed) {
            return a;
        }
        let def = self[a].clone();
        match def.kind {
            Kind::Const(value) => self.constant(Range::of_type(bits, signed).wrap(value)),
            Kind::Wrap { bits: inner, .. } if inner >= bits => self.wrap(def.args[0], bits, signed),
            Kind::Load { stream, offset, elem, .. }
                if elem.bits() == bits && !elem.is_pointer() =>
            {
                let kind = Kind::Load { stream, offset, elem, signed };
                self.intern(kind, &def.args, Range::of_type(bits, signed))
            }
            _ if !signed
                && bits > 1
                && self.negated(a).is_some_and(|inner| self.range(inner).fits(bits, false)) =>
            {
                self.sum([(def.args[0], -1)], (1 << bits) - 1)
            }
            _ if bits == 1 => {
                let bit = self.fold_with(Fold::And, a, 1);
                self.sum([(bit, if signed { -1 } else { 1 })], 0)
            }
            // What is shifted to the top wraps as a narrower type does.
            _ => match self
                .without_factor_of_two(a, bits - 8)
                .filter(|half| matches!(bits - half.1, 8 | 16 | 32))
            {
                Some((factor, zeros)) => {
                    let narrow = self.wrap(factor, bits - zeros, signed);
                    self.sum([(narrow, 1 << zeros)], 0)
                }
                None => self.add(Kind::Wrap { bits, signed }, &[a]),
            },
        }
    }

    /// An operation whose operands and result are all of type `elem`.
    pub fn machine(&mut self, op: LaneOp, elem: Elem, args: &[Node], range: Range) -> Node {
        self.intern(Kind::Machine { op, from: elem, to: elem }, args, range)
    }
}
