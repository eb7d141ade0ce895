//! Makes instructions. Operations on constants fold, so a result need not be an instruction.

use super::{Block, FloatPredicate, IntPredicate, Opcode, Type, Value};
use llvm_sys::debuginfo::LLVMInstructionGetDebugLoc;
use llvm_sys::{core::*, prelude::*};
use std::ffi::c_char;
use std::marker::PhantomData;

pub(crate) const UNNAMED: *const c_char = c"".as_ptr();

/// Inserts instructions at one place, with one source location.
pub struct Builder<'ir>(pub(crate) LLVMBuilderRef, PhantomData<&'ir ()>);

impl Drop for Builder<'_> {
    fn drop(&mut self) {
        llvm!(LLVMDisposeBuilder(self.0));
    }
}

impl<'ir> Builder<'ir> {
    /// Appends to `block`.
    pub fn at_end(block: Block<'ir>) -> Self {
        let context = block.function().module().context();
        let builder = Self(llvm!(LLVMCreateBuilderInContext(context.0)), PhantomData);
        llvm!(LLVMPositionBuilderAtEnd(builder.0, block.0));
        builder
    }

    /// Inserts before `instruction`, at its source location.
    pub fn before(instruction: Value<'ir>) -> Self {
        let builder = Self::at_end(instruction.block().expect("an instruction"));
        llvm!(LLVMPositionBuilderBefore(builder.0, instruction.0));
        builder
    }

    /// Gives later instructions the source location of `instruction`.
    pub fn locate_at(&self, instruction: Value<'ir>) {
        let location = llvm!(LLVMInstructionGetDebugLoc(instruction.instruction()));
        llvm!(LLVMSetCurrentDebugLocation2(self.0, location));
    }

    /// A two-operand arithmetic or bitwise operation, with no poison flags.
    pub fn binary(&self, opcode: Opcode, left: Value<'ir>, right: Value<'ir>) -> Value<'ir> {
        assert!(left.ty() == right.ty());
        Value::new(llvm!(LLVMBuildBinOp(self.0, opcode, left.0, right.0, UNNAMED)))
    }

    /// A conversion; the value itself if it has the type already.
    pub fn cast(&self, opcode: Opcode, value: Value<'ir>, ty: Type<'ir>) -> Value<'ir> {
        Value::new(llvm!(LLVMBuildCast(self.0, opcode, value.0, ty.0, UNNAMED)))
    }

    /// An integer or pointer comparison.
    pub fn icmp(&self, predicate: IntPredicate, left: Value<'ir>, right: Value<'ir>) -> Value<'ir> {
        assert!(left.ty() == right.ty());
        Value::new(llvm!(LLVMBuildICmp(self.0, predicate, left.0, right.0, UNNAMED)))
    }

    /// A floating-point comparison.
    pub fn fcmp(&self, test: FloatPredicate, left: Value<'ir>, right: Value<'ir>) -> Value<'ir> {
        assert!(left.ty() == right.ty());
        Value::new(llvm!(LLVMBuildFCmp(self.0, test, left.0, right.0, UNNAMED)))
    }

    /// `condition ? yes : no`.
    pub fn select(&self, condition: Value<'ir>, yes: Value<'ir>, no: Value<'ir>) -> Value<'ir> {
        assert!(yes.ty() == no.ty());
        Value::new(llvm!(LLVMBuildSelect(self.0, condition.0, yes.0, no.0, UNNAMED)))
    }

    /// Turns poison into an arbitrary but fixed value.
    pub fn freeze(&self, value: Value<'ir>) -> Value<'ir> {
        Value::new(llvm!(LLVMBuildFreeze(self.0, value.0, UNNAMED)))
    }

    /// `pointer` plus a number of bytes, with no promise to stay in bounds.
    pub fn offset(&self, pointer: Value<'ir>, mut bytes: Value<'ir>) -> Value<'ir> {
        let byte = pointer.ty().context().int(8);
        Value::new(llvm!(LLVMBuildGEP2(self.0, byte.0, pointer.0, &mut bytes.0, 1, UNNAMED)))
    }

    /// A plain load.
    pub fn load(&self, ty: Type<'ir>, pointer: Value<'ir>, alignment: u32) -> Value<'ir> {
        let load = Value::new(llvm!(LLVMBuildLoad2(self.0, ty.0, pointer.0, UNNAMED)));
        llvm!(LLVMSetAlignment(load.0, alignment));
        load
    }

    /// A plain store.
    pub fn store(&self, value: Value<'ir>, pointer: Value<'ir>, alignment: u32) -> Value<'ir> {
        let store = Value::new(llvm!(LLVMBuildStore(self.0, value.0, pointer.0)));
        llvm!(LLVMSetAlignment(store.0, alignment));
        store
    }

    /// A `phi` with no entries yet.
    pub fn phi(&self, ty: Type<'ir>) -> Value<'ir> {
        Value::new(llvm!(LLVMBuildPhi(self.0, ty.0, UNNAMED)))
    }

    /// An unconditional branch.
    pub fn jump(&self, target: Block<'ir>) -> Value<'ir> {
        Value::new(llvm!(LLVMBuildBr(self.0, target.0)))
    }

    /// A conditional branch.
    pub fn branch(&self, condition: Value<'ir>, yes: Block<'ir>, no: Block<'ir>) -> Value<'ir> {
        Value::new(llvm!(LLVMBuildCondBr(self.0, condition.0, yes.0, no.0)))
    }
}
