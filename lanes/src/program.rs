//! Straight-line programs over scalars and vectors: what a region was, and what it becomes.
//!
//! Operations mean what LLVM's of the same name do, without poison flags.

use crate::Ty;
use smallvec::SmallVec;

id! {
    /// The result of an instruction of a [`Program`].
    Val
}

/// An integer comparison.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[allow(missing_docs, reason = "named as in LLVM")]
pub enum IntTest {
    Eq,
    Ne,
    Slt,
    Sle,
    Ult,
    Ule,
}

/// An operation in which each lane of the result depends on the same lane of the operands.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[allow(missing_docs, reason = "those without a comment are named as in LLVM")]
pub enum LaneOp {
    Add,
    Sub,
    Mul,
    UDiv,
    SDiv,
    URem,
    SRem,
    And,
    Or,
    Xor,
    Shl,
    LShr,
    AShr,
    SMin,
    SMax,
    UMin,
    UMax,
    Abs,
    UAddSat,
    USubSat,
    SAddSat,
    SSubSat,
    FunnelLeft,
    FunnelRight,
    ByteSwap,
    CountOnes,
    FAdd,
    FSub,
    FMul,
    FDiv,
    FNeg,
    FAbs,
    Sqrt,
    Fma,
    FMulAdd,
    Floor,
    Ceil,
    ICmp(IntTest),
    /// True if the operands relate as any set bit says: 1 equal, 2 greater, 4 less, 8 unordered.
    FCmp(u8),
    Select,
    ZExt,
    SExt,
    Trunc,
    SIToFP,
    UIToFP,
    FPToSI,
    FPToUI,
    FPExt,
    FPTrunc,
    PtrToInt,
    /// `(a + b + 1) >> 1`, unsigned, without overflow.
    Average,
    /// `|a - b|`.
    Distance {
        signed: bool,
    },
    /// The high half of the full product.
    MulHigh {
        signed: bool,
    },
    /// `(a * b + (1 << 14)) >> 15` on signed 16-bit lanes.
    MulRound,
    /// `a` times the sign of `b`.
    MulSign,
}

impl LaneOp {
    /// Whether the first two operands can change places.
    pub(crate) fn commutes(self) -> bool {
        use LaneOp::*;
        matches!(self, FAdd | FMul | Fma | FMulAdd | Average | UAddSat | SAddSat | MulRound)
            || matches!(self, Distance { .. } | MulHigh { .. })
    }
}

/// An operation whose result lanes draw on several operand lanes.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Across {
    /// The sums of neighbouring products of signed 16-bit lanes.
    MulAddWords,
    /// The saturated sums of neighbouring products of unsigned and signed bytes.
    MulAddBytes,
    /// The sums of four neighbouring products of bytes, both signed or both unsigned.
    DotBytes {
        /// Whether the bytes are signed.
        signed: bool,
    },
    /// The sums of the distances of eight neighbouring pairs of unsigned bytes.
    SumDistances,
    /// Two vectors of signed lanes, saturated to half the width. Each 16 bytes of the result hold
    /// the same 16 bytes of the first and then of the second.
    Narrow {
        /// Whether the result is signed.
        signed: bool,
    },
    /// Floats subtracted in the even lanes and added in the odd ones.
    SubAdd,
    /// All lanes combined into a scalar.
    Reduce(LaneOp),
}

/// What an instruction does.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Op {
    /// A value from outside, by number.
    Input(usize),
    /// The bits of each lane; `None` is poison.
    Const(Box<[Option<u64>]>),
    /// Reads at a pointer, where an optional second operand is true. That is a mask with a condition
    /// for each lane, or a gate with one for all.
    Load {
        /// The known alignment.
        align: u32,
    },
    /// Writes the second operand at a pointer, where an optional mask or gate is true.
    Store {
        /// The known alignment.
        align: u32,
    },
    /// A pointer plus a number of bytes.
    Offset,
    /// The same bytes as another type.
    Bitcast,
    /// Picks lanes from one or two operands of any length, scalars included; `None` is poison.
    Shuffle(Box<[Option<usize>]>),
    /// See [`LaneOp`].
    Lane(LaneOp),
    /// See [`Across`].
    Across(Across),
}

/// One instruction. A store has the type of what it stores.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Inst {
    /// What it does.
    pub op: Op,
    /// The type of its result.
    pub ty: Ty,
    /// Its operands.
    pub args: SmallVec<[Val; 3]>,
}

/// Instructions in the order in which they run.
#[derive(Clone, Default, Debug)]
pub struct Program {
    /// The instructions.
    pub insts: Vec<Inst>,
    /// For each instruction, the one of the scalar program that it stands for.
    pub origins: Vec<Val>,
    /// The values that later code uses.
    pub outputs: Vec<Val>,
    /// The loads that give any fixed value for a byte that is poison.
    pub frozen: Vec<Val>,
    /// The loads that cannot fault, but may go outside their object.
    pub ahead: Vec<Val>,
}

impl Program {
    pub(crate) fn push(&mut self, inst: Inst, origin: Val) -> Val {
        self.insts.push(inst);
        self.origins.push(origin);
        Val::at(self.insts.len() - 1)
    }

    /// `roots` and all that they depend on, in order.
    pub fn cone(&self, roots: impl IntoIterator<Item = Val>) -> Vec<Val> {
        let mut is_needed = vec![false; self.insts.len()];
        roots.into_iter().for_each(|root| is_needed[root.index()] = true);
        for (index, inst) in self.insts.iter().enumerate().rev() {
            if is_needed[index] {
                inst.args.iter().for_each(|arg| is_needed[arg.index()] = true);
            }
        }
        (0..self.insts.len()).filter(|&index| is_needed[index]).map(Val::at).collect()
    }

    /// Whether any store has one condition for all its lanes.
    pub fn has_gated_stores(&self) -> bool {
        let mut stores = self.insts.iter().filter(|inst| matches!(inst.op, Op::Store { .. }));
        stores.any(|store| {
            store.args.get(2).is_some_and(|&condition| !self[condition].ty.is_vector())
        })
    }

    /// The lanes of a constant.
    pub fn constant(&self, val: Val) -> Option<&[Option<u64>]> {
        match &self[val].op {
            Op::Const(lanes) => Some(lanes),
            _ => None,
        }
    }
}

impl std::ops::Index<Val> for Program {
    type Output = Inst;

    fn index(&self, val: Val) -> &Inst {
        &self.insts[val.index()]
    }
}
