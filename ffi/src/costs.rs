//! Questions to the target about vector code.

use crate::ir::{Function, Opcode, Type};
use crate::pass::PassContext;
use crate::shim;

/// What an instruction does.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Action {
    /// An instruction of its own.
    Opcode(Opcode),
    /// A call of an intrinsic with this many operands of one type.
    Intrinsic(&'static str, u32),
}

/// A vector instruction to be priced.
#[derive(Clone, Copy, Debug)]
pub struct Operation<'ir> {
    /// What it does.
    pub action: Action,
    /// The type of its result, or of what it stores.
    pub result: Type<'ir>,
    /// The type of its first operand.
    pub operand: Type<'ir>,
    /// The alignment of a load or store.
    pub alignment: u32,
    /// Whether a store has a mask.
    pub is_masked: bool,
    /// Whether all lanes of its last operand are equal.
    pub last_is_uniform: bool,
    /// Whether its last operand is constant.
    pub last_is_constant: bool,
}

impl PassContext {
    /// As [`Self::operation_cost`], for a shuffle of two vectors of type `operand`.
    pub fn shuffle_cost(&self, function: Function, operand: Type, mask: &[i32]) -> Option<u64> {
        let lanes = operand.as_vector()?.1 as i32;
        assert!(!mask.is_empty() && mask.iter().all(|pick| (-1..2 * lanes).contains(pick)));
        // SAFETY: HANDLE; the mask is valid, and has this many lanes.
        let cost = unsafe {
            shim::rvtti_shuffle_cost(
                self.analyses,
                function.0,
                operand.0,
                mask.as_ptr(),
                mask.len(),
            )
        };
        cost.try_into().ok()
    }

    /// The reciprocal throughput in TTI's units; `None` if the target cannot do it.
    pub fn operation_cost(&self, function: Function, operation: Operation) -> Option<u64> {
        let (opcode, intrinsic, operand_count) = match operation.action {
            Action::Opcode(opcode) => (opcode, "", 0),
            Action::Intrinsic(name, count) => (Opcode::LLVMCall, name, count),
        };
        let Operation { alignment, is_masked, last_is_uniform, last_is_constant, .. } = operation;
        let (intrinsic, result, operand) =
            (intrinsic.into(), operation.result.0, operation.operand.0);
        let raw = shim::RvttiOperation {
            opcode,
            intrinsic,
            result,
            operand,
            operand_count,
            alignment,
            is_masked,
            last_is_uniform,
            last_is_constant,
        };
        llvm!(shim::rvtti_operation_cost(self.analyses, function.0, raw)).try_into().ok()
    }

    /// How many vector registers there are.
    pub fn vector_registers(&self, function: Function) -> u32 {
        llvm!(shim::rvtti_vector_registers(self.analyses, function.0))
    }

    /// Whether the target can store some lanes of this vector type and leave the others.
    pub fn has_masked_store(&self, function: Function, vector: Type) -> bool {
        llvm!(shim::rvtti_has_masked_store(self.analyses, function.0, vector.0))
    }

    /// Whether the vector library has a scalar function or intrinsic, named in full.
    pub fn has_vector_variant(&self, function: Function, name: &str) -> bool {
        llvm!(shim::rvtti_has_vector_variant(self.analyses, function.0, name.into()))
    }

    /// Whether another program assembles the output, in other than the target's first dialect.
    /// Inline assembly reaches it untranslated.
    pub fn assembles_other_dialect(&self, function: Function) -> bool {
        llvm!(shim::rvtti_assembles_other_dialect(self.analyses, function.0))
    }

    /// Whether the function's CPU has a feature, which its architecture must know.
    pub fn has_feature(&self, function: Function, feature: &str) -> bool {
        llvm!(shim::rvtti_has_feature(self.analyses, function.0, feature.into()))
    }
}
