//! Types, and constants of them.

use super::{Context, TypeKind, Value};
use llvm_sys::{core::*, prelude::*};

handle! {
    /// A type. Equal types are equal handles.
    Type(LLVMTypeRef)
}

impl<'ir> Context<'ir> {
    /// The integer type of this width.
    pub fn int(self, bits: u32) -> Type<'ir> {
        Type::new(llvm!(LLVMIntTypeInContext(self.0, bits)))
    }

    /// `void`.
    pub fn void(self) -> Type<'ir> {
        Type::new(llvm!(LLVMVoidTypeInContext(self.0)))
    }

    /// `float`.
    pub fn float(self) -> Type<'ir> {
        Type::new(llvm!(LLVMFloatTypeInContext(self.0)))
    }

    /// `double`.
    pub fn double(self) -> Type<'ir> {
        Type::new(llvm!(LLVMDoubleTypeInContext(self.0)))
    }

    /// A pointer in the default address space.
    pub fn pointer(self) -> Type<'ir> {
        Type::new(llvm!(LLVMPointerTypeInContext(self.0, 0)))
    }
}

impl<'ir> Type<'ir> {
    /// The class of the type.
    pub fn kind(self) -> TypeKind {
        llvm!(LLVMGetTypeKind(self.0))
    }

    /// The context that owns the type.
    pub fn context(self) -> Context<'ir> {
        Context::new(llvm!(LLVMGetTypeContext(self.0)))
    }

    /// The width of an integer type.
    pub fn int_bits(self) -> Option<u32> {
        (self.kind() == TypeKind::LLVMIntegerTypeKind).then(|| llvm!(LLVMGetIntTypeWidth(self.0)))
    }

    /// The element type and length of a fixed vector type.
    pub fn as_vector(self) -> Option<(Self, u32)> {
        (self.kind() == TypeKind::LLVMVectorTypeKind).then(|| {
            (Self::new(llvm!(LLVMGetElementType(self.0))), llvm!(LLVMGetVectorSize(self.0)))
        })
    }

    /// Whether values of the type have a size that is known at compile time.
    pub fn has_fixed_size(self) -> bool {
        llvm!(crate::shim::rvtti_has_fixed_size(self.0))
    }

    /// A fixed vector of this element type.
    pub fn vector(self, lanes: u32) -> Self {
        Self::new(llvm!(LLVMVectorType(self.0, lanes)))
    }

    /// A constant of this integer type, from the low bits of `value`, zero-extended.
    pub fn constant(self, value: u64) -> Value<'ir> {
        let bits = self.int_bits().expect("an integer type");
        let low = value & (u64::MAX >> 64u32.saturating_sub(bits));
        Value::new(llvm!(LLVMConstInt(self.0, low, 0)))
    }

    /// The poison value of this type.
    pub fn poison(self) -> Value<'ir> {
        Value::new(llvm!(LLVMGetPoison(self.0)))
    }
}
