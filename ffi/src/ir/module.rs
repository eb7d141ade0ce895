//! Modules and their context.

use super::{Function, Type};
use crate::text;
use llvm_sys::{core::*, prelude::*, target::*};
use std::ffi::CStr;
use std::iter::successors;

handle! {
    /// Owns types and constants.
    Context(LLVMContextRef)
}

handle! {
    /// A translation unit.
    Module(LLVMModuleRef)
}

impl<'ir> Module<'ir> {
    /// The context that owns the module.
    pub fn context(self) -> Context<'ir> {
        Context::new(llvm!(LLVMGetModuleContext(self.0)))
    }

    /// Definitions and declarations, in order.
    pub fn functions(self) -> impl Iterator<Item = Function<'ir>> {
        successors(Function::non_null(llvm!(LLVMGetFirstFunction(self.0))), |function| {
            Function::non_null(llvm!(LLVMGetNextFunction(function.0)))
        })
    }

    /// The name of the file that the module was compiled from.
    pub fn source_name(self) -> &'ir str {
        let mut size = 0;
        // SAFETY: HANDLE; the module owns the text.
        unsafe { text::borrow(LLVMGetSourceFileName(self.0, &mut size), size) }
    }

    /// The module as a `.ll` file.
    pub fn text(self) -> Vec<u8> {
        // SAFETY: HANDLE; the terminated text is copied before it is freed.
        unsafe {
            let printed = LLVMPrintModuleToString(self.0);
            let copy = CStr::from_ptr(printed).to_bytes().to_vec();
            LLVMDisposeMessage(printed);
            copy
        }
    }

    /// The target triple.
    pub fn triple(self) -> &'ir str {
        // SAFETY: HANDLE; the module owns the terminated text.
        unsafe {
            let triple = CStr::from_ptr(LLVMGetTarget(self.0));
            text::borrow(triple.as_ptr(), triple.count_bytes())
        }
    }

    /// Whether the low byte of an integer is stored first.
    pub fn is_little_endian(self) -> bool {
        llvm!(LLVMByteOrder(self.layout())) == LLVMByteOrdering::LLVMLittleEndian
    }

    /// The width of a pointer in the default address space.
    pub fn pointer_bits(self) -> u32 {
        8 * llvm!(LLVMPointerSize(self.layout()))
    }

    /// The distance in bytes between array elements of a type, if that is a constant.
    pub fn alloc_size(self, ty: Type) -> Option<u64> {
        ty.has_fixed_size().then(|| llvm!(LLVMABISizeOfType(self.layout(), ty.0)))
    }

    pub(crate) fn layout(self) -> LLVMTargetDataRef {
        llvm!(LLVMGetModuleDataLayout(self.0))
    }
}
