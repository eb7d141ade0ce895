//! The price of one instruction. The unit is the issue slot of a simple vector operation.

use super::{Family, Isa, shuffles};
use crate::{Across, Elem, LaneOp, Op, Ty};
use std::ops::Range;

/// What is known of an instruction's last operand.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Operand {
    /// Nothing.
    Varying,
    /// It comes straight from memory.
    Loaded,
    /// All its lanes are equal.
    Uniform,
    /// It is constant.
    Constant,
    /// It is constant, and all its lanes are equal.
    UniformConstant,
}

/// An instruction to be priced.
#[derive(Clone, Copy, Debug)]
pub struct Query<'a> {
    /// What it does.
    pub op: &'a Op,
    /// The type of its result.
    pub ty: Ty,
    /// The type of its first operand.
    pub first: Ty,
    /// The type of its last operand.
    pub last: Ty,
    /// What is known of its last operand.
    pub operand: Operand,
}

/// The price of an instruction.
#[derive(Clone, Copy, PartialEq, Debug, Default)]
pub struct Cost {
    /// How much of the machine it takes.
    pub slots: f32,
    /// After how many cycles its result is there.
    pub latency: f32,
}

const fn cost(slots: f32, latency: f32) -> Cost {
    Cost { slots, latency }
}

const FREE: Cost = cost(0.0, 0.0);
/// What a value costs each time it has to wait in memory for a register.
const SPILL: f32 = 2.0;
/// The slots for choosing between an address and a harmless one.
const GATE: f32 = 0.7;

/// An instruction set with its prices.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    /// The instruction set.
    pub isa: &'a Isa,
    /// The host's price for a vector instruction, in simple operations.
    pub host: &'a dyn Fn(Query) -> f32,
}

impl Target<'_> {
    /// How many slots pass in a cycle.
    pub const SLOTS_PER_CYCLE: f32 = 3.0;

    /// The slots that go to spills, if each value holds a vector register for a span of instructions.
    pub fn spills(&self, spans: impl Iterator<Item = Range<usize>>) -> f32 {
        let mut changes = Vec::new();
        for span in spans {
            changes.resize(changes.len().max(span.end + 1), 0);
            changes[span.start] += 1;
            changes[span.end] -= 1;
        }
        let (mut live, mut most) = (0, 0);
        for change in changes {
            live += change;
            most = most.max(live);
        }
        SPILL * (most - self.isa.registers as i32).max(0) as f32
    }

    /// The price of an instruction of any width.
    pub fn price(&self, query: Query) -> Cost {
        let Query { op, ty, first, .. } = query;
        let registers = |ty: Ty| ty.bytes().div_ceil(self.isa.register_bytes) as f32;
        let is_x86 = self.isa.family == Family::X86;
        match op {
            Op::Input(_) | Op::Bitcast => FREE,
            Op::Const(lanes)
                if !ty.is_vector() || lanes.iter().flatten().all(|&bits| bits == 0) =>
            {
                FREE
            }
            Op::Const(_) => cost(0.5 * registers(ty), 0.0),
            Op::Offset => {
                cost(if query.operand == Operand::UniformConstant { 0.0 } else { 0.3 }, 0.0)
            }
            Op::Load { .. } | Op::Store { .. } => {
                let is_gated = query.last == Elem::I1.times(1);
                let is_masked = query.last.elem == Elem::I1 && !is_gated;
                let count = match ty.is_vector() && (is_masked || !is_x86) {
                    true => {
                        (self.host)(Query { last: if is_gated { ty } else { query.last }, ..query })
                    }
                    false => {
                        registers(ty)
                            * (ty.bytes() % self.isa.register_bytes).count_ones().max(1) as f32
                    }
                };
                // A register as wide as a cache line nearly always spans two.
                let count =
                    if self.isa.register_bytes.min(ty.bytes()) >= 64 { 2.0 * count } else { count };
                if matches!(op, Op::Load { .. }) {
                    cost(0.7 * count + if is_gated { GATE } else { 0.0 }, 5.0)
                } else {
                    // Taking the value out of its register is part of a store, and pays for the gate.
                    cost(1.4 * count, 0.0)
                }
            }
            // The conditions of a vector go to a general register all at once.
            Op::Shuffle(_) if ty == Elem::I1.times(1) => cost(0.3, 4.0),
            Op::Shuffle(mask) => match shuffles::price(self.isa, mask, query) {
                // Only the host knows what this target's shuffles take beyond the usual.
                usual
                    if self.isa.family == Family::Other
                        && usual.slots > 0.0
                        && ty.is_vector()
                        && query.last.is_vector()
                        && first.is_vector() =>
                {
                    Cost { slots: usual.slots + (self.host)(query), ..usual }
                }
                usual => usual,
            },
            Op::Lane(op) if !ty.is_vector() => scalar(*op, query),
            Op::Lane(op) => {
                let count = registers(ty).max(registers(first));
                let native = self.native(*op, query).map(|slots| slots * count);
                cost(
                    native.unwrap_or_else(|| (self.host)(query)),
                    scalar(*op, query).latency.max(1.5),
                )
            }
            Op::Across(Across::Reduce(_)) => {
                let steps = (first.lanes as f32 / registers(first)).log2().ceil();
                let steps = if is_x86 { steps } else { steps.min(1.5) };
                cost(registers(first) + 2.0 * steps, 3.5 * steps + 3.0)
            }
            Op::Across(Across::Narrow { .. }) => cost(if is_x86 { 1.2 } else { 2.0 }, 2.0),
            Op::Across(Across::SumDistances) => cost(1.2, 3.0),
            Op::Across(_) => cost(1.3, 4.0),
        }
    }

    /// The slots per register of operations that the host's whole numbers misjudge, or that it has
    /// no name for.
    fn native(&self, op: LaneOp, query: Query) -> Option<f32> {
        use LaneOp::*;
        let (bits, from) = (query.ty.elem.bits(), query.first.elem.bits());
        let is_uniform = matches!(query.operand, Operand::Uniform | Operand::UniformConstant);
        let is_x86 = self.isa.family == Family::X86;
        Some(match op {
            SExt if from == 1 => 0.0,
            Average | MulSign => 1.0,
            Distance { .. } if is_x86 => 3.0,
            Distance { .. } => 1.0,
            MulHigh { .. } if !is_x86 => 3.0,
            MulHigh { .. } | MulRound => 1.3,
            // Only half of the vector units multiply.
            Mul if !is_x86 && bits <= 32 => 2.0,
            _ if !is_x86 => return None,
            Add | Sub | And | Or | Xor | FNeg | FAbs | FAdd | FSub | FMul | FCmp(_) => 1.0,
            // The host prices this for the Pentium 4; since then it is as quick as a scalar one.
            FDiv if self.isa.register_bytes == 16 => scalar(op, query).slots,
            Mul if bits == 16 => 1.3,
            Mul if bits == 32 && self.isa.blends => 2.2,
            Shl | LShr | AShr if is_uniform && matches!(bits, 16 | 32) => 1.1,
            Select if self.isa.blends => 1.6,
            ZExt | SExt if from > 1 && self.isa.blends => 1.3,
            _ => return None,
        })
    }
}

fn scalar(op: LaneOp, query: Query) -> Cost {
    use LaneOp::*;
    let is_constant = query.operand == Operand::UniformConstant;
    match op {
        Trunc | PtrToInt => FREE,
        ZExt | SExt if query.operand == Operand::Loaded => FREE,
        ZExt | SExt => cost(0.2, 0.5),
        Mul if is_constant => cost(0.8, 2.0),
        Mul | MulHigh { .. } | MulRound => cost(1.0, 3.0),
        UDiv | SDiv | URem | SRem if is_constant => cost(2.5, 6.0),
        UDiv | SDiv | URem | SRem => cost(18.0, 14.0),
        SMin | SMax | UMin | UMax | Abs | Average => cost(1.2, 2.0),
        UAddSat | USubSat | SAddSat | SSubSat | Distance { .. } => cost(1.8, 3.0),
        FDiv | Sqrt => cost(10.0, 12.0),
        FNeg | FAbs => cost(1.0, 1.0),
        FAdd | FSub | FMul | FCmp(_) => cost(1.0, 3.0),
        Fma | FMulAdd | Floor | Ceil => cost(1.3, 4.0),
        SIToFP | UIToFP | FPToSI | FPToUI | FPExt | FPTrunc => cost(2.0, 5.0),
        _ => cost(0.6, 1.0),
    }
}
