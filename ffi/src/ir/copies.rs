//! Copies of instructions, and loads that the optimizer cannot see into.

use super::builder::UNNAMED;
use super::{Block, Builder, Type, Value};
use llvm_sys::{LLVMAttributeFunctionIndex, LLVMInlineAsmDialect, core::*};

/// The value of the attribute `memory(argmem: read)`.
const READS_ARGUMENTS: u64 = 1;

impl<'ir> Value<'ir> {
    /// Changes one target of this terminator, and no `phi`.
    pub fn set_successor(self, index: usize, target: Block<'ir>) {
        let terminator = self.checked(LLVMIsATerminatorInst);
        assert!(index < llvm!(LLVMGetNumSuccessors(terminator)) as usize);
        llvm!(LLVMSetSuccessor(terminator, index as u32, target.0));
    }

    /// The outermost index, if this is an `extractvalue`.
    pub fn extracted_field(self) -> Option<usize> {
        // SAFETY: HANDLE; such an instruction has at least one index.
        self.is(LLVMIsAExtractValueInst).then(|| unsafe { *LLVMGetIndices(self.0) } as usize)
    }

    /// Whether this is a `trunc` that keeps the signed, or else the unsigned, value.
    pub fn is_exact_truncation(self, signed: bool) -> bool {
        self.is(LLVMIsATruncInst)
            && llvm!(if signed { LLVMGetNSW(self.0) } else { LLVMGetNUW(self.0) }) != 0
    }
}

impl<'ir> Builder<'ir> {
    /// A copy of an instruction, with the same operands and source location.
    pub fn copy(&self, instruction: Value<'ir>) -> Value<'ir> {
        self.locate_at(instruction);
        let copy = Value::new(llvm!(LLVMInstructionClone(instruction.instruction())));
        llvm!(LLVMInsertIntoBuilder(self.0, copy.0));
        copy
    }

    /// Moves an instruction here.
    pub fn take(&self, instruction: Value<'ir>) {
        llvm!(LLVMInstructionRemoveFromParent(instruction.0));
        llvm!(LLVMInsertIntoBuilder(self.0, instruction.0));
    }

    /// Inline assembly that gives a `ty` from memory at `pointer`, and has no other effect.
    /// `constraints` names the result and one indirect operand.
    pub fn assembly_load(
        &self,
        ty: Type<'ir>,
        pointer: Value<'ir>,
        text: &str,
        constraints: &str,
    ) -> Value<'ir> {
        let (context, mut parameter, mut argument) = (ty.context().0, pointer.ty().0, pointer.0);
        let kind =
            |name: &str| llvm!(LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()));
        // SAFETY: HANDLE; LLVM copies the texts, and there is one parameter and one argument.
        Value::new(unsafe {
            let signature = LLVMFunctionType(ty.0, &mut parameter, 1, 0);
            let code = LLVMGetInlineAsm(
                signature,
                text.as_ptr().cast(),
                text.len(),
                constraints.as_ptr().cast(),
                constraints.len(),
                0,
                0,
                LLVMInlineAsmDialect::LLVMInlineAsmDialectATT,
                0,
            );
            let call = LLVMBuildCall2(self.0, signature, code, &mut argument, 1, UNNAMED);
            let pointee = LLVMCreateTypeAttribute(context, kind("elementtype"), ty.0);
            LLVMAddCallSiteAttribute(call, 1, pointee);
            for (name, value) in [("nounwind", 0), ("willreturn", 0), ("memory", READS_ARGUMENTS)] {
                let attribute = LLVMCreateEnumAttribute(context, kind(name), value);
                LLVMAddCallSiteAttribute(call, LLVMAttributeFunctionIndex, attribute);
            }
            call
        })
    }
}
