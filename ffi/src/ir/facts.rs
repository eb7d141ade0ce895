//! What LLVM knows about values and addresses, and the flags that instructions carry.

use super::{Module, TypeKind, Value};
use crate::pass::PassContext;
use crate::shim;
use llvm_sys::core::*;
use std::ops::RangeInclusive;

/// Fast-math flags.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct FastMath(u32);

impl FastMath {
    /// Every flag.
    pub const ALL: Self = Self(llvm_sys::LLVMFastMathAll);
    /// No flag.
    pub const NONE: Self = Self(llvm_sys::LLVMFastMathNone);

    /// The flags that both have.
    pub fn intersect(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    /// Whether a product may be fused with a sum.
    pub fn contracts(self) -> bool {
        self.0 & llvm_sys::LLVMFastMathAllowContract != 0
    }

    /// Without the flags that can make a result poison.
    pub fn without_poison(self) -> Self {
        Self(self.0 & !(llvm_sys::LLVMFastMathNoNaNs | llvm_sys::LLVMFastMathNoInfs))
    }
}

impl<'ir> Value<'ir> {
    /// A scalar `getelementptr`, as bytes from its first operand: a constant, and scaled indices.
    pub fn gep_terms(self, module: Module<'ir>) -> Option<(i64, Vec<(Self, i64)>)> {
        let blank = |_| shim::RvttiGepTerm { index: std::ptr::null_mut(), scale: 0 };
        let mut terms: Vec<_> = (0..self.operand_count()).map(blank).collect();
        let (mut constant, mut count) = (0, 0);
        // SAFETY: HANDLE; there is room for a term for each operand.
        let is_gep = unsafe {
            shim::rvtti_gep_terms(module.0, self.0, &mut constant, terms.as_mut_ptr(), &mut count)
        };
        is_gep.then(|| {
            (
                constant,
                terms[..count].iter().map(|term| (Self::new(term.index), term.scale)).collect(),
            )
        })
    }

    /// Whether this `add`, `sub`, `mul` or `shl` has `nsw`.
    pub fn has_nsw(self) -> bool {
        self.can_wrap() && llvm!(LLVMGetNSW(self.0)) != 0
    }

    /// Whether this `add`, `sub`, `mul` or `shl` has `nuw`.
    pub fn has_nuw(self) -> bool {
        self.can_wrap() && llvm!(LLVMGetNUW(self.0)) != 0
    }

    fn can_wrap(self) -> bool {
        use super::Opcode::*;
        matches!(self.opcode(), Some(LLVMAdd | LLVMSub | LLVMMul | LLVMShl))
    }

    /// Whether this is an `or` of values with no common bit.
    pub fn is_disjoint(self) -> bool {
        self.opcode() == Some(super::Opcode::LLVMOr) && llvm!(LLVMGetIsDisjoint(self.0)) != 0
    }

    /// Whether this is a `zext` of a value that is not negative.
    pub fn is_non_negative(self) -> bool {
        self.is(LLVMIsAZExtInst) && llvm!(LLVMGetNNeg(self.0)) != 0
    }

    /// The fast-math flags, if this is an instruction that can have them.
    pub fn fast_math(self) -> Option<FastMath> {
        let has_flags =
            self.is(LLVMIsAInstruction) && llvm!(LLVMCanValueUseFastMathFlags(self.0)) != 0;
        has_flags.then(|| FastMath(llvm!(LLVMGetFastMathFlags(self.0))))
    }

    /// Adds fast-math flags, if this can have them.
    pub fn add_fast_math(self, flags: FastMath) {
        if self.fast_math().is_some() {
            llvm!(LLVMSetFastMathFlags(self.0, flags.0));
        }
    }

    /// The bits of a `float` or `double` constant.
    pub fn float_bits(self) -> Option<u64> {
        let is_float =
            matches!(self.ty().kind(), TypeKind::LLVMFloatTypeKind | TypeKind::LLVMDoubleTypeKind);
        (is_float && self.is(LLVMIsAConstantFP)).then(|| llvm!(shim::rvtti_float_bits(self.0)))
    }

    /// Bounds on this integer of at most 64 bits, read as signed, wherever it is defined.
    pub fn signed_bounds(self, module: Module<'ir>) -> RangeInclusive<i64> {
        assert!(self.ty().int_bits().is_some_and(|bits| bits <= 64));
        let (mut low, mut high) = (0, 0);
        llvm!(shim::rvtti_signed_bounds(module.0, self.0, &mut low, &mut high));
        low..=high
    }

    /// How many bytes from this pointer on are known to be there.
    pub fn dereferenceable_bytes(self, module: Module<'ir>) -> u64 {
        assert!(self.ty().kind() == TypeKind::LLVMPointerTypeKind);
        llvm!(shim::rvtti_dereferenceable_bytes(module.0, self.0))
    }

    /// The object whose life this instruction starts or ends, unless it covers only a part of it.
    pub fn lifetime_object(self) -> Option<Self> {
        Self::non_null(llvm!(shim::rvtti_lifetime_object(self.0)))
    }

    pub(crate) fn metadata_kind(self, name: &str) -> u32 {
        llvm!(LLVMGetMDKindIDInContext(
            self.ty().context().0,
            name.as_ptr().cast(),
            name.len() as u32
        ))
    }

    /// This instruction's metadata of one kind. Equal metadata are equal values.
    pub fn metadata(self, name: &str) -> Option<Self> {
        let has_any = llvm!(LLVMHasMetadata(self.instruction())) != 0;
        Self::non_null(has_any.then(|| llvm!(LLVMGetMetadata(self.0, self.metadata_kind(name))))?)
    }

    /// Gives this instruction empty metadata of one kind.
    pub fn mark(self, name: &str) {
        let context = self.ty().context().0;
        let empty = llvm!(LLVMMetadataAsValue(
            context,
            LLVMMDNodeInContext2(context, std::ptr::null_mut(), 0)
        ));
        llvm!(LLVMSetMetadata(self.instruction(), self.metadata_kind(name), empty));
    }
}

impl PassContext {
    /// Whether two accesses, one of them a store, could overlap if each were at any distance from
    /// a base. Scopes hold only within one run of their declaration.
    pub fn may_alias(&self, bases: [Value; 2], accesses: [Value; 2], uses_scopes: bool) -> bool {
        let (mut bases, mut accesses) =
            (bases.map(|base| base.0), accesses.map(Value::instruction));
        llvm!(shim::rvtti_may_alias(
            self.analyses,
            bases.as_mut_ptr(),
            accesses.as_mut_ptr(),
            uses_scopes
        ))
    }
}
