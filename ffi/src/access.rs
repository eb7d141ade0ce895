//! What the target's loads and stores can do, stack objects, and the arguments of copies.

use crate::ir::{Builder, Function, Type, TypeKind, Value};
use crate::pass::PassContext;
use crate::shim;
use llvm_sys::core::*;
use std::ops::RangeInclusive;

impl PassContext {
    /// Whether an access of this many bytes at any address is legal and fast.
    pub fn is_unaligned_fast(&self, function: Function, bytes: u64) -> bool {
        llvm!(shim::rvtti_is_unaligned_fast(self.analyses, function.0, 8 * bytes as u32))
    }

    /// The size of a general register: a power of two, whatever a profile says.
    pub fn word_bytes(&self, function: Function) -> u64 {
        self.register_bytes(function, false).max(1)
    }

    /// The size of the vectors that the function may use for integer data; 0 if there are none.
    pub fn vector_bytes(&self, function: Function) -> u64 {
        if function.has_attribute("noimplicitfloat") {
            0
        } else {
            self.register_bytes(function, true)
        }
    }

    fn register_bytes(&self, function: Function, vector: bool) -> u64 {
        let bits = llvm!(shim::rvtti_access_register_bits(self.analyses, function.0, vector));
        (bits / 8).checked_ilog2().map_or(0, |log| 1 << log)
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
        let entry = self.blocks().next().expect("a definition");
        let builder =
            entry.instructions().next().map_or_else(|| Builder::at_end(entry), Builder::before);
        Value::new(llvm!(LLVMBuildAlloca(builder.0, ty.0, c"".as_ptr())))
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
            llvm!(LLVMSetMetadata(
                self.instruction(),
                self.metadata_kind(name),
                std::ptr::null_mut()
            ));
        }
    }
}
