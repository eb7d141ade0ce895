//! What hooks' keys need to know about any type.

use crate::ir::{Type, TypeKind};
use llvm_sys::core::*;

impl Type<'_> {
    /// The element type and least length of a scalable vector type.
    pub fn as_scalable_vector(self) -> Option<(Self, u32)> {
        (self.kind() == TypeKind::LLVMScalableVectorTypeKind).then(|| {
            (Self::new(llvm!(LLVMGetElementType(self.0))), llvm!(LLVMGetVectorSize(self.0)))
        })
    }

    /// The address space of a pointer type.
    pub fn pointer_space(self) -> Option<u32> {
        let is_pointer = self.kind() == TypeKind::LLVMPointerTypeKind;
        is_pointer.then(|| llvm!(LLVMGetPointerAddressSpace(self.0)))
    }

    /// The type of a struct's first field.
    pub fn first_field(self) -> Option<Self> {
        let is_struct = self.kind() == TypeKind::LLVMStructTypeKind;
        (is_struct && llvm!(LLVMCountStructElementTypes(self.0)) > 0)
            .then(|| Self::new(llvm!(LLVMStructGetTypeAtIndex(self.0, 0))))
    }
}
