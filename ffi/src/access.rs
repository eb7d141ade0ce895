//! What the target's loads and stores can do, stack objects, and the arguments of copies.

use crate::ir::{Block, Builder, Function, Type, TypeKind, Value};
use crate::pass::PassContext;
use crate::shim;
use llvm_sys::core::*;
use std::ops::RangeInclusive;

impl PassContext {
    /// Whether an access of this many bytes at any address is legal and fast.
    pub fn is_unaligned_fast(&self, function: Function, bytes: u64) -> bool {
        llvm!(shim::rvtti_is_unaligned_fast(self.analyses, function.0, 8 * bytes as u32))
    }

    /// The size of a general register.
    pub fn word_bytes(&self, function: Function) -> u64 {
        u64::from(llvm!(shim::rvtti_access_register_bits(self.analyses, function.0, false)) / 8)
    }

    /// The size of the vectors that the function may use for integer data; 0 if there are none.
    pub fn vector_bytes(&self, function: Function) -> u64 {
        let bits = llvm!(shim::rvtti_access_register_bits(self.analyses, function.0, true));
        if function.has_attribute("noimplicitfloat") { 0 } else { u64::from(bits / 8) }
    }

    /// Whether a load or store does the same when it is moved past `other`.
    pub fn can_move_past(&self, access: Value, other: Value) -> bool {
        assert!(access.is_simple_access());
        llvm!(shim::rvtti_can_move_past(self.analyses, access.0, other.instruction()))
    }

    /// The cost of reversing this many bytes of an integer, where a simple instruction costs 1.
    pub fn byte_swap_cost(&self, function: Function, bytes: u32) -> i64 {
        let ty = function.module().context().int(8 * bytes);
        llvm!(shim::rvtti_byte_swap_cost(self.analyses, function.0, ty.0))
    }

    /// The header of the innermost loop around `block`. Ask before changing any branch.
    pub fn loop_header<'ir>(&self, block: Block<'ir>) -> Option<Block<'ir>> {
        Block::non_null(llvm!(shim::rvtti_loop_header(self.analyses, block.0)))
    }

    /// What an integer of at most 64 bits can be where `at` runs. Ask before editing the function.
    pub fn unsigned_bounds(&self, value: Value, at: Value) -> RangeInclusive<u64> {
        assert!(value.ty().int_bits().is_some_and(|bits| bits <= 64));
        let (at, mut low, mut high) = (at.instruction(), 0, 0);
        llvm!(shim::rvtti_unsigned_bounds(self.analyses, value.0, at, &mut low, &mut high));
        low..=high
    }
}

impl<'ir> Function<'ir> {
    /// Adds an `alloca` at the start of this definition.
    pub fn add_stack_object(self, ty: Type<'ir>) -> Value<'ir> {
        let builder = Builder::before(self.instructions().next().expect("a definition"));
        Value::new(llvm!(LLVMBuildAlloca(builder.0, ty.0, c"".as_ptr())))
    }
}

impl<'ir> Builder<'ir> {
    /// An integer with its bytes in reverse order.
    pub fn byte_swap(&self, mut value: Value<'ir>, function: Function<'ir>) -> Value<'ir> {
        assert!(value.ty().int_bits().is_some_and(|bits| bits % 16 == 0));
        let (name, mut ty) = ("llvm.bswap", value.ty().0);
        // SAFETY: HANDLE; the intrinsic has one overloaded type and one argument.
        Value::new(unsafe {
            let id = LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len());
            let callee = LLVMGetIntrinsicDeclaration(function.module().0, id, &mut ty, 1);
            LLVMBuildCall2(
                self.0,
                LLVMGlobalGetValueType(callee),
                callee,
                &mut value.0,
                1,
                c"".as_ptr(),
            )
        })
    }
}

impl<'ir> Type<'ir> {
    /// An array of this element type.
    pub fn array(self, length: u64) -> Self {
        Self::new(llvm!(LLVMArrayType2(self.0, length)))
    }

    /// The element type, if this is an array type.
    pub fn array_element(self) -> Option<Self> {
        let is_array = self.kind() == TypeKind::LLVMArrayTypeKind;
        is_array.then(|| Self::new(llvm!(LLVMGetElementType(self.0))))
    }
}

impl<'ir> Value<'ir> {
    /// Deletes those of `values` that are unused and have no effect, and what only they used.
    /// Their handles must not be used again.
    pub fn sweep(mut values: Vec<Self>) {
        // SAFETY: HANDLE; a handle is a transparent wrapper.
        unsafe { shim::rvtti_sweep(values.as_mut_ptr().cast(), values.len()) }
    }

    /// The alignment that this call promises for a pointer argument.
    pub fn argument_alignment(self, index: usize) -> u64 {
        llvm!(shim::rvtti_argument_alignment(self.checked(LLVMIsACallInst), index as u32))
    }

    /// Promises an alignment for a pointer argument of this call.
    pub fn set_argument_alignment(self, index: usize, alignment: u64) {
        assert!(alignment.is_power_of_two() && index + 1 < self.operand_count());
        let call = self.checked(LLVMIsACallInst);
        llvm!(shim::rvtti_set_argument_alignment(call, index as u32, alignment));
    }

    /// The size, if this is an ordinary `alloca` in the entry block.
    pub fn stack_object_size(self) -> Option<u64> {
        Some(llvm!(shim::rvtti_stack_object_size(self.0))).filter(|&size| size != 0)
    }

    /// What this `alloca` holds.
    pub fn allocated_type(self) -> Type<'ir> {
        Type::new(llvm!(LLVMGetAllocatedType(self.checked(LLVMIsAAllocaInst))))
    }

    /// Gives this `alloca` another type and alignment.
    pub fn reallocate(self, ty: Type<'ir>, alignment: u32) {
        llvm!(shim::rvtti_set_allocated_type(self.checked(LLVMIsAAllocaInst), ty.0));
        llvm!(LLVMSetAlignment(self.0, alignment));
    }

    /// Drops what this instruction says about the types and scopes of the memory that it touches.
    pub fn drop_alias_metadata(self) {
        for name in ["tbaa", "tbaa.struct", "alias.scope", "noalias"] {
            self.set_metadata(name, std::ptr::null_mut());
        }
    }

    /// Asks the back end not to turn this `select` into a branch. Does nothing to a constant.
    pub fn mark_unpredictable(self) {
        if self.is(LLVMIsASelectInst) {
            let context = self.ty().context().0;
            let empty = llvm!(LLVMMDNodeInContext2(context, std::ptr::null_mut(), 0));
            self.set_metadata("unpredictable", llvm!(LLVMMetadataAsValue(context, empty)));
        }
    }

    fn set_metadata(self, name: &str, node: llvm_sys::prelude::LLVMValueRef) {
        let context = self.ty().context().0;
        let kind =
            llvm!(LLVMGetMDKindIDInContext(context, name.as_ptr().cast(), name.len() as u32));
        llvm!(LLVMSetMetadata(self.instruction(), kind, node));
    }
}
