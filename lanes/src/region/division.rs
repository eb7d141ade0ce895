//! Integer division by a variable, as floating-point division, which vector units have and which
//! cannot trap.
//!
//! A quotient `a / b` that is not whole lies at least `1 / b` from the next whole number, which is
//! `1 / a` of itself. So if the significand has more bits than `a`, no rounding reaches that number.

use super::{Hints, Region};
use crate::{Elem, LaneOp, Val};

/// The widest dividend that single precision divides exactly.
const SINGLE_BITS: u32 = 23;

impl Region {
    /// `None` unless `op` divides data of at most 32 bits by something other than a constant. The
    /// division that this records must get no fast-math flags.
    pub fn divide_as_floats(&mut self, op: LaneOp, args: &[Val]) -> Option<Val> {
        use LaneOp::*;
        let (UDiv | SDiv | URem | SRem, &[a, by]) = (op, args) else { return None };
        let (elem, signed) = (self.elem(a), matches!(op, SDiv | SRem));
        let is_data = self.depends_on_memory(a) || self.depends_on_memory(by);
        (is_data && self.known(by).is_none() && elem != Elem::I1).then_some(())?;
        let [dividends, divisors] = self.read_both(args, signed).map(|node| self.graph.range(node));
        (dividends.width() <= 32 && divisors.width() <= 32).then_some(())?;
        // In 32 bits, the one signed quotient that does not fit is undefined.
        let (truncate, extend) = match dividends.abs().fits(32, true) {
            fits if fits || signed && elem == Elem::I32 => (FPToSI, SExt),
            _ if !signed => (FPToUI, ZExt),
            _ => return None,
        };
        let float = if dividends.abs().fits(SINGLE_BITS, false) { Elem::F32 } else { Elem::F64 };
        let mut apply = |op, elem, args: &[Val]| self.apply(op, elem, args, Hints::default());
        let floats = [a, by].map(|val| apply(if signed { SIToFP } else { UIToFP }, float, &[val]));
        let rounded = apply(FDiv, float, &floats);
        let mut quotient = apply(truncate, Elem::I32, &[rounded]);
        if elem != Elem::I32 {
            quotient = apply(if elem < Elem::I32 { Trunc } else { extend }, elem, &[quotient]);
        }
        if matches!(op, UDiv | SDiv) {
            return Some(quotient);
        }
        let multiple = apply(Mul, elem, &[quotient, by]);
        Some(apply(Sub, elem, &[a, multiple]))
    }
}
