//! The node for each operation of the source.

use super::{Hints, Region};
use crate::graph::{Fold, Kind, Node};
use crate::{Elem, IntTest, LaneOp, Range, Val};
use smallvec::SmallVec;

impl Region {
    /// The exact value of `val`, read as signed or unsigned.
    fn read(&mut self, val: Val, signed: bool) -> Node {
        self.graph.wrap(self.node(val), self.elem(val).bits(), signed)
    }

    /// Whether two conditions are known to be the same.
    pub fn agree(&mut self, a: Val, b: Val) -> bool {
        let (a, b) = (self.node(a), self.node(b));
        self.graph.implies(a, b) && self.graph.implies(b, a)
    }

    pub(super) fn read_both(&mut self, args: &[Val], signed: bool) -> [Node; 2] {
        [self.read(args[0], signed), self.read(args[1], signed)]
    }

    /// A shift amount. A greater one gives poison, which any value may stand for.
    fn amount(&mut self, val: Val) -> Node {
        self.graph.fold_with(Fold::And, self.node(val), i128::from(self.elem(val).bits()) - 1)
    }

    pub(super) fn compute(&mut self, op: LaneOp, to: Elem, args: &[Val], hints: Hints) -> Node {
        use LaneOp::*;
        let low: SmallVec<[Node; 3]> = args.iter().map(|&arg| self.node(arg)).collect();
        let (from, bits) = (self.elem(args[0]), to.bits());
        let signed =
            matches!(op, SDiv | SRem | AShr | SMin | SMax | SAddSat | SSubSat | SExt | SIToFP);
        match op {
            Add => self.graph.plus(low[0], low[1]),
            Sub => {
                let difference = self.graph.minus(low[0], low[1]);
                self.as_branchless_abs(difference, low[1], bits, hints)
            }
            Mul => self.graph.mul(low[0], low[1]),
            And => self.graph.fold(Fold::And, &low),
            Or => self.graph.fold(Fold::Or, &low),
            Xor => {
                let mixed = self.graph.fold(Fold::Xor, &low);
                low.iter()
                    .fold(mixed, |root, &sign| self.as_branchless_abs(root, sign, bits, hints))
            }
            Shl => {
                let by = self.amount(args[1]);
                self.graph.shl(low[0], by)
            }
            LShr | AShr => {
                let (value, by) = (self.read(args[0], signed), self.amount(args[1]));
                self.graph.shr(value, by)
            }
            UDiv | SDiv | URem | SRem => {
                let [a, b] = self.read_both(args, signed);
                if matches!(op, UDiv | SDiv) { self.graph.div(a, b) } else { self.graph.rem(a, b) }
            }
            SMin | UMin | SMax | UMax => {
                let both = self.read_both(args, signed);
                self.graph
                    .fold(if matches!(op, SMin | UMin) { Fold::Min } else { Fold::Max }, &both)
            }
            Abs => {
                let value = self.read(args[0], true);
                self.graph.abs(value)
            }
            UAddSat | SAddSat | USubSat | SSubSat => {
                let [a, b] = self.read_both(args, signed);
                let sum = self
                    .graph
                    .sum([(a, 1), (b, if matches!(op, UAddSat | SAddSat) { 1 } else { -1 })], 0);
                let limits = Range::of_type(bits, signed);
                if self.graph.range(sum).width() > 64 {
                    return self.graph.machine(op, to, &[a, b], limits);
                }
                let raised = self.graph.fold_with(Fold::Max, sum, limits.lo);
                self.graph.fold_with(Fold::Min, raised, limits.hi)
            }
            ICmp(test) => self.compare(test, args),
            Select => self.memory.choose(&mut self.graph, low[0], low[1], low[2], bits),
            SExt if hints.is_index && self.is_exact(args[0]) => {
                if !self.graph.range(low[0]).fits(from.bits(), true) {
                    self.indices.push(args[0]);
                }
                low[0]
            }
            SExt | ZExt => self.read(args[0], signed),
            PtrToInt if bits > from.bits() => self.read(args[0], false),
            Trunc | PtrToInt => low[0],
            FNeg => self.graph.fold_with(Fold::Xor, low[0], Range::of_type(bits, true).lo),
            SIToFP | UIToFP => {
                let value = self.read(args[0], signed);
                let (op, from) = match self.graph.range(value).width_as(true) {
                    ..=32 => (SIToFP, Elem::I32),
                    _ => (op, from),
                };
                self.graph.intern(
                    Kind::Machine { op, from, to },
                    &[value],
                    Range::of_type(bits, true),
                )
            }
            FCmp(_) => {
                self.graph.intern(Kind::Machine { op, from, to: from.as_int() }, &low, Range::MASK)
            }
            CountOnes => self.graph.machine(op, to, &low, Range::new(0, bits.into())),
            _ => {
                self.graph.intern(Kind::Machine { op, from, to }, &low, Range::of_type(bits, true))
            }
        }
    }

    /// `(x ^ sign) - sign` and `(x + sign) ^ sign` as an absolute value; any other `root` as it is.
    fn as_branchless_abs(&mut self, root: Node, sign: Node, bits: u32, hints: Hints) -> Node {
        let is_sign = bits > 1 && self.graph.range(sign) == Range::MASK;
        let found = is_sign.then(|| self.graph.as_clamp_or_abs(root, sign, bits)).flatten();
        // The absolute value of the least integer overflows where the subtraction did.
        let keeps_promise =
            |&abs: &Node| !hints.no_signed_wrap || self.graph[abs].kind == Kind::Abs;
        found.filter(keeps_promise).unwrap_or(root)
    }

    /// An unsigned test of a signed character against a range, in its own eight bits.
    fn less_in_byte(&mut self, args: &[Val]) -> Option<Node> {
        let is_flipped = self.known(args[1]).is_none();
        let (value, limit) = if is_flipped { (args[1], args[0]) } else { (args[0], args[1]) };
        let limit = i128::from(self.known(limit)?) + i128::from(is_flipped);
        let Range { lo, hi } = self.graph.range(self.node(value));
        // The values between zero and the limit must be the only ones with their low bytes.
        let is_distinct = lo >= limit.max(0) - 256 && hi < limit.min(0) + 256;
        let is_wide = self.elem(value).bits() > 8 && lo < 0;
        (is_wide && is_distinct && (1..128).contains(&limit.abs())).then(|| {
            let (byte, limit) =
                (self.graph.wrap(self.node(value), 8, false), self.graph.constant(limit & 255));
            let is_less = self.graph.less(byte, limit);
            if is_flipped { self.graph.not(is_less) } else { is_less }
        })
    }

    fn compare(&mut self, test: IntTest, args: &[Val]) -> Node {
        if let Some(distance) = self.constant_distance(test, args) {
            return self.graph.constant(-i128::from(match test {
                IntTest::Eq => distance == 0,
                IntTest::Ne => distance != 0,
                IntTest::Slt | IntTest::Ult => distance < 0,
                IntTest::Sle | IntTest::Ule => distance <= 0,
            }));
        }
        if let Some(in_byte) = (test == IntTest::Ult).then(|| self.less_in_byte(args)).flatten() {
            return in_byte;
        }
        let bits = self.elem(args[0]).bits();
        let signed = match test {
            IntTest::Eq | IntTest::Ne => {
                !args.iter().all(|&arg| self.graph.range(self.node(arg)).fits(bits, false))
            }
            _ => matches!(test, IntTest::Slt | IntTest::Sle),
        };
        let [a, b] = match test {
            IntTest::Eq | IntTest::Ne if self.elem(args[0]).is_pointer() => self.without_base(args),
            _ => self.read_both(args, signed),
        };
        match test {
            IntTest::Eq => self.graph.equal(a, b),
            IntTest::Ne => {
                let equal = self.graph.equal(a, b);
                self.graph.not(equal)
            }
            IntTest::Slt | IntTest::Ult => self.graph.less(a, b),
            IntTest::Sle | IntTest::Ule => self.graph.at_most(a, b),
        }
    }

    /// Two integers that are equal where two pointers are, with all that those share left out.
    fn without_base(&mut self, pointers: &[Val]) -> [Node; 2] {
        let difference = self.graph.minus(self.node(pointers[0]), self.node(pointers[1]));
        let mut form = self.graph.linear(difference);
        let constant = self.graph.constant(-i128::from(std::mem::take(&mut form.constant)));
        [self.graph.of_linear(&form), constant]
            .map(|side| self.graph.wrap(side, self.graph.pointer_bits, true))
    }

    /// `a - b`, if that is a constant that decides the test, as at the end of a loop over pointers.
    fn constant_distance(&mut self, test: IntTest, args: &[Val]) -> Option<i64> {
        let elem = self.elem(args[0]);
        let decides = match test {
            IntTest::Eq | IntTest::Ne => elem.bits() == self.graph.pointer_bits,
            // No object wraps around the address space.
            IntTest::Ult | IntTest::Ule => elem.is_pointer(),
            IntTest::Slt | IntTest::Sle => false,
        };
        if !decides {
            return None;
        }
        let difference = self.graph.minus(self.node(args[0]), self.node(args[1]));
        self.graph
            .linear(difference)
            .as_const()
            .filter(|distance| distance.unsigned_abs() < 1 << 24)
    }
}
