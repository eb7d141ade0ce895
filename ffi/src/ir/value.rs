//! What every value has: a type, a name, operands and users.

use super::Type;
use crate::text;
use llvm_sys::{core::*, prelude::*};
use std::iter::successors;

handle! {
    /// An instruction, argument, constant or global.
    Value(LLVMValueRef)
}

/// One of LLVM's `LLVMIsA…` class tests.
pub(crate) type ClassTest = unsafe extern "C" fn(LLVMValueRef) -> LLVMValueRef;

impl<'ir> Value<'ir> {
    pub(crate) fn is(self, class: ClassTest) -> bool {
        !llvm!(class(self.0)).is_null()
    }

    /// The raw value, after a check of its class.
    #[track_caller]
    pub(crate) fn checked(self, class: ClassTest) -> LLVMValueRef {
        assert!(self.is(class), "a value of the wrong class");
        self.0
    }

    /// The value's type.
    pub fn ty(self) -> Type<'ir> {
        Type::new(llvm!(LLVMTypeOf(self.0)))
    }

    /// The value's name, or nothing.
    pub fn name(self) -> &'ir str {
        let mut size = 0;
        // SAFETY: HANDLE; the value owns the text.
        unsafe { text::borrow(LLVMGetValueName2(self.0, &mut size), size) }
    }

    /// Whether this is a constant, globals included.
    pub fn is_constant(self) -> bool {
        self.is(LLVMIsAConstant)
    }

    /// Whether this is `undef` or `poison`.
    pub fn is_undefined(self) -> bool {
        self.is(LLVMIsAUndefValue)
    }

    /// An integer constant of at most 64 bits, zero-extended.
    pub fn as_int(self) -> Option<u64> {
        (self.is(LLVMIsAConstantInt) && self.ty().int_bits()? <= 64)
            .then(|| llvm!(LLVMConstIntGetZExtValue(self.0)))
    }

    /// How many operands the value has.
    pub fn operand_count(self) -> usize {
        if self.is(LLVMIsAUser) { llvm!(LLVMGetNumOperands(self.0)) as usize } else { 0 }
    }

    /// One operand.
    pub fn operand(self, index: usize) -> Self {
        assert!(index < self.operand_count());
        Self::new(llvm!(LLVMGetOperand(self.0, index as u32)))
    }

    /// The operands, in order.
    pub fn operands(self) -> impl Iterator<Item = Self> {
        (0..self.operand_count()).map(move |index| self.operand(index))
    }

    /// Replaces one operand of an instruction by a value of the same type.
    pub fn set_operand(self, index: usize, value: Self) {
        assert!(self.operand(index).ty() == value.ty());
        llvm!(LLVMSetOperand(self.instruction(), index as u32, value.0));
    }

    /// The user of each use. Constants other than globals and expressions list none.
    pub fn users(self) -> impl Iterator<Item = Self> {
        let some = |raw: LLVMUseRef| (!raw.is_null()).then_some(raw);
        successors(some(llvm!(LLVMGetFirstUse(self.0))), move |&raw| {
            some(llvm!(LLVMGetNextUse(raw)))
        })
        .map(|raw| Self::new(llvm!(LLVMGetUser(raw))))
    }

    /// Makes every user use `value`, which has the same type, instead.
    pub fn replace_uses_with(self, value: Self) {
        assert!(self.ty() == value.ty());
        llvm!(LLVMReplaceAllUsesWith(self.0, value.0));
    }
}
