//! Finds running sums that are reduced by a conditional subtraction. As remainders, the reductions
//! of several trips fold into one.

use super::super::operations::operation_of;
use rvtti_ffi::ir::{Module, Opcode, Value};
use rvtti_lanes::{IntTest, LaneOp};
use std::ops::RangeInclusive;

/// How many operations back a bound is followed.
const DEEPEST: u32 = 7;

/// The sum and the modulus, if `value` is `sum < modulus ? sum : sum - modulus`.
fn subtracts_once(value: Value<'_>) -> Option<(Value<'_>, u64)> {
    let (_, parts) = operation_of(value).filter(|found| found.0 == LaneOp::Select)?;
    let (LaneOp::ICmp(IntTest::Ult), sides) = operation_of(parts[0])? else { return None };
    let (sum, modulus, less) = match (sides[0].as_int(), sides[1].as_int()) {
        (_, Some(modulus)) if parts[1] == sides[0] => (sides[0], modulus, parts[2]),
        (Some(most), _) if parts[2] == sides[1] => (sides[1], most.checked_add(1)?, parts[1]),
        _ => return None,
    };
    let (_, terms) = operation_of(less).filter(|found| found.0 == LaneOp::Add)?;
    let negated = sum.ty().constant(modulus.wrapping_neg());
    (terms[..] == [sum, negated] && modulus > 0).then_some((sum, modulus))
}

/// An induction over the trips of a loop.
struct Proof<'ir> {
    module: Module<'ir>,
    /// The reductions that are taken to have worked in earlier trips.
    assumed: Vec<Value<'ir>>,
    is_carried: bool,
}

impl<'ir> Proof<'ir> {
    /// A bound on the unsigned value.
    fn most(&mut self, value: Value<'ir>, depth: u32) -> Option<u64> {
        if let Some((sum, modulus)) = subtracts_once(value) {
            if self.assumed.contains(&value) {
                self.is_carried |= self.assumed[0] == value;
                return Some(modulus - 1);
            }
            self.assumed.push(value);
            let most = self.most(sum, depth.checked_sub(1)?)?;
            self.assumed.pop();
            return (most / 2 < modulus).then_some(modulus - 1);
        }
        let mut operands = || {
            let operands = value.operands().map(|it| self.most(it, depth.checked_sub(1)?));
            operands.collect::<Option<Vec<_>>>()
        };
        match value.opcode() {
            Some(Opcode::LLVMPHI) if value.operand_count() <= 2 => operands()?.into_iter().max(),
            Some(Opcode::LLVMAdd) => operands()?.into_iter().try_fold(0, u64::checked_add),
            _ => {
                let bounds = value.signed_bounds(self.module);
                (*bounds.start() >= 0).then_some(*bounds.end() as u64)
            }
        }
    }
}

/// The dividend and the divisor, if `value` is a remainder that feeds its own next one.
pub fn running_remainder<'ir>(value: Value<'ir>, module: Module<'ir>) -> Option<(Value<'ir>, u64)> {
    let (parts, mut proof) =
        (subtracts_once(value)?, Proof { module, assumed: Vec::new(), is_carried: false });
    proof.most(value, DEEPEST)?;
    proof.is_carried.then_some(parts)
}

/// The bounds of a `phi` that carries a remainder.
pub fn carried_bounds<'ir>(phi: Value<'ir>, module: Module<'ir>) -> Option<RangeInclusive<i64>> {
    let is_reduced =
        |next: Value| next.opcode() == Some(Opcode::LLVMURem) || subtracts_once(next).is_some();
    let is_scalar = phi.opcode() == Some(Opcode::LLVMPHI) && phi.ty().int_bits().is_some();
    (is_scalar && phi.operands().any(is_reduced)).then_some(())?;
    let most = Proof { module, assumed: Vec::new(), is_carried: false }.most(phi, DEEPEST + 1)?;
    (most < 1 << (phi.ty().int_bits()? - 1)).then_some(0..=most as i64)
}
