//! Recognizes the comparison by which a loop keeps its least or greatest key.

use super::super::operations::operation_of;
use super::{Role, Shape};
use itertools::Itertools;
use rvtti_ffi::ir::{Opcode, Value};
use rvtti_lanes::{Elem, IntTest, LaneOp};

/// How many operations a key may be from what the loop keeps.
const DEEPEST_KEY: u32 = 6;

#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    Signed,
    Unsigned,
    /// No NaN wins, or is beaten.
    Float,
}

/// When a key beats the best one.
#[derive(Clone, Copy, PartialEq)]
pub struct Contest<'ir> {
    pub key: Value<'ir>,
    pub best: Value<'ir>,
    pub order: Order,
    pub seeks_least: bool,
    /// Whether an equal key wins, so that the last one does in the end.
    pub takes_ties: bool,
}

impl<'ir> Contest<'ir> {
    /// The contest that is won when `condition` is `truth`.
    fn of(shape: &Shape<'ir>, condition: Value<'ir>, truth: bool) -> Option<Self> {
        let (op, operands) = operation_of(condition)?;
        // In the bits of `LaneOp::FCmp`: 1 equal, 2 greater, 4 less, 8 unordered.
        let (order, bits, all) = match op {
            LaneOp::ICmp(IntTest::Slt) => (Order::Signed, 4, 7),
            LaneOp::ICmp(IntTest::Sle) => (Order::Signed, 5, 7),
            LaneOp::ICmp(IntTest::Ult) => (Order::Unsigned, 4, 7),
            LaneOp::ICmp(IntTest::Ule) => (Order::Unsigned, 5, 7),
            LaneOp::FCmp(bits) => (Order::Float, bits, 15),
            _ => return None,
        };
        let (bits, key_side) =
            (if truth { bits } else { bits ^ all }, usize::from(!shape.is_fresh(operands[0])));
        matches!(bits, 2..=5).then(|| Self {
            key: operands[key_side],
            best: operands[1 - key_side],
            order,
            seeks_least: (bits & 4 != 0) == (key_side == 0),
            takes_ties: bits & 1 != 0,
        })
    }

    /// The contest that decides whether `phi` changes, and its new value.
    fn deciding(shape: &Shape<'ir>, phi: Value<'ir>) -> Option<(Self, Value<'ir>)> {
        let next =
            Some(shape.next(phi)).filter(|next| next.opcode() == Some(Opcode::LLVMSelect))?;
        let kept = [1, 2].into_iter().find(|&side| next.operand(side) == phi)?;
        let new = Some(next.operand(3 - kept)).filter(|&new| shape.is_fresh(new))?;
        Some((Self::of(shape, next.operand(0), kept == 2)?, new))
    }

    /// The operation that gives the better of two integers.
    fn better_op(self) -> Option<LaneOp> {
        match (self.order, self.seeks_least) {
            (Order::Signed, true) => Some(LaneOp::SMin),
            (Order::Signed, false) => Some(LaneOp::SMax),
            (Order::Unsigned, true) => Some(LaneOp::UMin),
            (Order::Unsigned, false) => Some(LaneOp::UMax),
            (Order::Float, _) => None,
        }
    }

    /// Whether `phi` is an integer that is the best key, however it settles ties.
    fn is_kept_in(self, shape: &Shape<'ir>, phi: Value<'ir>) -> bool {
        let is_chosen = Self::deciding(shape, phi).is_some_and(|(own, new)| {
            new == self.key && self == Self { takes_ties: self.takes_ties, ..own }
        });
        let is_folded = operation_of(shape.next(phi)).is_some_and(|(op, operands)| {
            Some(op) == self.better_op() && operands.contains(&phi) && operands.contains(&self.key)
        });
        phi == self.best && self.order != Order::Float && (is_chosen || is_folded)
    }

    /// What a winning trip puts in `phi`, if no other trip changes it.
    fn prize(self, shape: &Shape<'ir>, phi: Value<'ir>) -> Option<Value<'ir>> {
        shape.phis_that(Role::Other).contains(&phi).then_some(())?;
        let chosen = Self::deciding(shape, phi).filter(|own| own.0 == self).map(|own| own.1);
        chosen.or(self.is_kept_in(shape, phi).then_some(self.key))
    }

    /// Whether `kept` is, after a winning trip, what `own` was in that trip.
    fn recalls(self, shape: &Shape<'ir>, kept: Value<'ir>, own: Value<'ir>, depth: u32) -> bool {
        if kept.ty() != own.ty() || !shape.has(kept) || !shape.has(own) || depth == 0 {
            return kept == own && !shape.has(kept);
        }
        let recalls = |(kept, own)| self.recalls(shape, kept, own, depth - 1);
        let signed = kept.opcode() == Some(Opcode::LLVMSExt) || kept.is_non_negative();
        let is_restored = (signed || kept.opcode() == Some(Opcode::LLVMZExt))
            && self
                .prize(shape, kept.operand(0))
                .is_some_and(|new| new.is_exact_truncation(signed) && new.operand(0) == own);
        if is_restored || self.prize(shape, kept) == Some(own) {
            return true;
        }
        let module = shape.latch().function().module();
        if let (Some(a), Some(b)) = (kept.gep_terms(module), own.gep_terms(module)) {
            let mut terms = a.1.iter().zip(&b.1);
            (a.0, a.1.len()) == (b.0, b.1.len())
                && recalls((kept.operand(0), own.operand(0)))
                && terms.all(|(a, b)| a.1 == b.1 && recalls((a.0, b.0)))
        } else if let (Some(a), Some(b)) = (operation_of(kept), operation_of(own)) {
            a.0 == b.0 && a.1.into_iter().zip(b.1).all(recalls)
        } else {
            kept.is_simple_access()
                && own.is_simple_access()
                && recalls((kept.operand(0), own.operand(0)))
        }
    }

    /// The one or two contests that decide all that a loop without stores carries.
    pub fn of_loop(shape: &Shape<'ir>) -> Option<Vec<Self>> {
        let carried = shape.phis_that(Role::Other).collect_vec();
        let found = carried.iter().filter_map(|&phi| Some((phi, Self::deciding(shape, phi)?.0)));
        // Where the best key settles ties otherwise than its index, the index counts.
        let found = found.sorted_by_key(|(phi, contest)| *phi == contest.best);
        let contests = found.map(|found| found.1).unique_by(|contest| contest.best).collect_vec();
        let is_decided = |&phi| contests.iter().any(|contest| contest.prize(shape, phi).is_some());
        // LLVM makes a good reduction of a lone minimum, where the order of trips does not matter.
        let is_reduction = |&phi: &Value<'ir>| {
            contests.iter().any(|contest| contest.best == phi)
                && phi.fast_math().is_none_or(|flags| flags != flags.without_poison())
        };
        let is_sound = (1..=2).contains(&contests.len())
            && contests.iter().all(|it| it.recalls(shape, it.best, it.key, DEEPEST_KEY))
            && carried.iter().all(is_decided);
        (is_sound && !carried.iter().all(is_reduction)).then_some(contests)
    }

    /// The counter that a winning trip puts in `phi`, if it steps by one.
    pub fn counter_kept_in(shape: &Shape<'ir>, phi: Value<'ir>) -> Option<Value<'ir>> {
        shape.phis_that(Role::Other).contains(&phi).then_some(())?;
        let new = Self::deciding(shape, phi)?.1;
        shape.phis_that(Role::Steps(1)).find(|&counter| counter == new)
    }

    /// The same contest between the keys as they were before they were extended.
    pub fn narrowed(self) -> Self {
        let order = match (self.key.opcode(), self.order) {
            (Some(Opcode::LLVMZExt), _) => Order::Unsigned,
            (Some(Opcode::LLVMSExt | Opcode::LLVMFPExt), order) => order,
            _ => return self,
        };
        Self { key: self.key.operand(0), order, ..self }
    }

    /// The bits of the key that beats no other.
    pub fn worst(self, key: Elem) -> u64 {
        let (all, infinity) = (u64::MAX >> (64 - key.bits()), f64::INFINITY);
        match (self.order, self.seeks_least) {
            (Order::Unsigned, true) => all,
            (Order::Unsigned, false) => 0,
            (Order::Signed, true) => all / 2,
            (Order::Signed, false) => all / 2 + 1,
            (Order::Float, least) => {
                let worst = if least { infinity } else { -infinity };
                if key == Elem::F32 { (worst as f32).to_bits().into() } else { worst.to_bits() }
            }
        }
    }
}
