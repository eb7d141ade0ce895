//! How the types and operations of lane programs are spelled in IR.

use rvtti_ffi::costs::Action;
use rvtti_ffi::ir::{Context, FloatPredicate, IntPredicate, Module, Opcode, Type, TypeKind, Value};
use rvtti_lanes::target::Family;
use rvtti_lanes::{Elem, IntTest, LaneOp, Ty};
use smallvec::SmallVec;

const ACTIONS: &[(LaneOp, Action)] = {
    use {Action::Intrinsic, LaneOp::*, Opcode::*};
    &[
        (Add, Action::Opcode(LLVMAdd)),
        (Sub, Action::Opcode(LLVMSub)),
        (Mul, Action::Opcode(LLVMMul)),
        (UDiv, Action::Opcode(LLVMUDiv)),
        (SDiv, Action::Opcode(LLVMSDiv)),
        (URem, Action::Opcode(LLVMURem)),
        (SRem, Action::Opcode(LLVMSRem)),
        (And, Action::Opcode(LLVMAnd)),
        (Or, Action::Opcode(LLVMOr)),
        (Xor, Action::Opcode(LLVMXor)),
        (Shl, Action::Opcode(LLVMShl)),
        (LShr, Action::Opcode(LLVMLShr)),
        (AShr, Action::Opcode(LLVMAShr)),
        (FAdd, Action::Opcode(LLVMFAdd)),
        (FSub, Action::Opcode(LLVMFSub)),
        (FMul, Action::Opcode(LLVMFMul)),
        (FDiv, Action::Opcode(LLVMFDiv)),
        (FNeg, Action::Opcode(LLVMFNeg)),
        (Select, Action::Opcode(LLVMSelect)),
        (ZExt, Action::Opcode(LLVMZExt)),
        (SExt, Action::Opcode(LLVMSExt)),
        (Trunc, Action::Opcode(LLVMTrunc)),
        (SIToFP, Action::Opcode(LLVMSIToFP)),
        (UIToFP, Action::Opcode(LLVMUIToFP)),
        (FPToSI, Action::Opcode(LLVMFPToSI)),
        (FPToUI, Action::Opcode(LLVMFPToUI)),
        (FPExt, Action::Opcode(LLVMFPExt)),
        (FPTrunc, Action::Opcode(LLVMFPTrunc)),
        (PtrToInt, Action::Opcode(LLVMPtrToInt)),
        (SMin, Intrinsic("llvm.smin", 2)),
        (SMax, Intrinsic("llvm.smax", 2)),
        (UMin, Intrinsic("llvm.umin", 2)),
        (UMax, Intrinsic("llvm.umax", 2)),
        (Abs, Intrinsic("llvm.abs", 1)),
        (UAddSat, Intrinsic("llvm.uadd.sat", 2)),
        (USubSat, Intrinsic("llvm.usub.sat", 2)),
        (SAddSat, Intrinsic("llvm.sadd.sat", 2)),
        (SSubSat, Intrinsic("llvm.ssub.sat", 2)),
        (FunnelLeft, Intrinsic("llvm.fshl", 3)),
        (FunnelRight, Intrinsic("llvm.fshr", 3)),
        (ByteSwap, Intrinsic("llvm.bswap", 1)),
        (CountOnes, Intrinsic("llvm.ctpop", 1)),
        (FAbs, Intrinsic("llvm.fabs", 1)),
        (Sqrt, Intrinsic("llvm.sqrt", 1)),
        (Fma, Intrinsic("llvm.fma", 3)),
        (FMulAdd, Intrinsic("llvm.fmuladd", 3)),
        (Floor, Intrinsic("llvm.floor", 1)),
        (Ceil, Intrinsic("llvm.ceil", 1)),
    ]
};

/// Each test, its predicate, and the predicate that says the same of swapped operands.
const INT_TESTS: [(IntTest, IntPredicate, IntPredicate); 6] = {
    use {IntPredicate::*, IntTest::*};
    [
        (Eq, LLVMIntEQ, LLVMIntEQ),
        (Ne, LLVMIntNE, LLVMIntNE),
        (Slt, LLVMIntSLT, LLVMIntSGT),
        (Sle, LLVMIntSLE, LLVMIntSGE),
        (Ult, LLVMIntULT, LLVMIntUGT),
        (Ule, LLVMIntULE, LLVMIntUGE),
    ]
};

/// In the order of their numbers, which are the bits of `LaneOp::FCmp`.
pub const FLOAT_PREDICATES: [FloatPredicate; 16] = {
    use FloatPredicate::*;
    [
        LLVMRealPredicateFalse,
        LLVMRealOEQ,
        LLVMRealOGT,
        LLVMRealOGE,
        LLVMRealOLT,
        LLVMRealOLE,
        LLVMRealONE,
        LLVMRealORD,
        LLVMRealUNO,
        LLVMRealUEQ,
        LLVMRealUGT,
        LLVMRealUGE,
        LLVMRealULT,
        LLVMRealULE,
        LLVMRealUNE,
        LLVMRealPredicateTrue,
    ]
};

pub fn int_predicate(test: IntTest) -> IntPredicate {
    INT_TESTS.iter().find(|entry| entry.0 == test).expect("every test is listed").1
}

/// The instruction for an operation; `None` for the idioms that take several or a target's own.
pub fn action_of(op: LaneOp) -> Option<Action> {
    match op {
        LaneOp::ICmp(_) => Some(Action::Opcode(Opcode::LLVMICmp)),
        LaneOp::FCmp(_) => Some(Action::Opcode(Opcode::LLVMFCmp)),
        _ => ACTIONS.iter().find(|entry| entry.0 == op).map(|entry| entry.1),
    }
}

/// What a lane-wise instruction does, and its operands.
pub fn operation_of(instruction: Value<'_>) -> Option<(LaneOp, SmallVec<[Value<'_>; 3]>)> {
    let mut operands: SmallVec<[Value; 3]> = instruction.operands().take(3).collect();
    let op = match instruction.opcode()? {
        Opcode::LLVMICmp => {
            let predicate = instruction.int_predicate();
            let entry =
                INT_TESTS.iter().find(|entry| entry.1 == predicate || entry.2 == predicate)?;
            if entry.1 != predicate {
                operands.swap(0, 1);
            }
            LaneOp::ICmp(entry.0)
        }
        Opcode::LLVMFCmp => LaneOp::FCmp(instruction.float_predicate() as u8),
        Opcode::LLVMCall => {
            let called = instruction.intrinsic()?;
            let (op, count) = ACTIONS.iter().find_map(|&(op, action)| match action {
                Action::Intrinsic(name, count) if name == called => Some((op, count)),
                _ => None,
            })?;
            operands.truncate(count as usize);
            op
        }
        _ if instruction.is_disjoint() => LaneOp::Add,
        _ if instruction.is_non_negative()
            && operands[0].opcode().is_none_or(|opcode| opcode != Opcode::LLVMLoad) =>
        {
            LaneOp::SExt
        }
        opcode => ACTIONS.iter().find(|entry| entry.1 == Action::Opcode(opcode))?.0,
    };
    Some((op, operands))
}

/// Whether a running minimum or maximum starts at a floating-point zero, on a target where that is
/// unsafe to unroll: LLVM makes `fmaxnm` or its like of a choice against a constant zero.
pub fn may_lose_its_sign(phi: Value, family: Family) -> bool {
    fn starts_at_zero(phi: Value, depth: u32) -> bool {
        let is_zero = |start: Value| {
            matches!(start.float_bits(), Some(0 | 0x8000_0000 | 0x8000_0000_0000_0000))
        };
        phi.opcode() == Some(Opcode::LLVMPHI)
            && phi
                .incoming()
                .any(|(start, _)| is_zero(start) || depth > 0 && starts_at_zero(start, depth - 1))
    }
    family != Family::X86 && starts_at_zero(phi, 3)
}

/// A mask for operands that were both widened to `lanes` lanes, of which the first had `first`.
pub fn widened_mask(mask: &[Option<usize>], first: usize, lanes: usize) -> Vec<i32> {
    let widened = |lane: usize| if lane < first { lane } else { lane - first + lanes };
    mask.iter().map(|pick| pick.map_or(-1, |lane| widened(lane) as i32)).collect()
}

pub fn ty_of(ty: Type, module: Module) -> Option<Ty> {
    let (scalar, lanes) = ty.as_vector().unwrap_or((ty, 1));
    let elem = match scalar.kind() {
        TypeKind::LLVMIntegerTypeKind => Elem::try_int(scalar.int_bits()?)?,
        TypeKind::LLVMFloatTypeKind => Elem::F32,
        TypeKind::LLVMDoubleTypeKind => Elem::F64,
        _ if ty == ty.context().pointer() => {
            if module.pointer_bits() == 64 {
                Elem::P64
            } else {
                Elem::P32
            }
        }
        _ => return None,
    };
    (scalar == ty || lanes > 1).then_some(elem.times(lanes as usize))
}

pub fn type_of(ty: Ty, context: Context<'_>) -> Type<'_> {
    let scalar = match ty.elem {
        Elem::F32 => context.float(),
        Elem::F64 => context.double(),
        Elem::P32 | Elem::P64 => context.pointer(),
        int => context.int(int.bits()),
    };
    if ty.is_vector() { scalar.vector(ty.lanes as u32) } else { scalar }
}
