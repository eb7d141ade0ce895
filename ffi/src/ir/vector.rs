//! Vector values and the instructions that move their lanes; calls of intrinsics.

use super::builder::UNNAMED;
use super::{Builder, Type, TypeKind, Value};
use crate::shim;
use llvm_sys::core::*;

impl<'ir> Type<'ir> {
    /// The zero of this type.
    pub fn zero(self) -> Value<'ir> {
        Value::new(llvm!(LLVMConstNull(self.0)))
    }

    /// A constant of this integer or floating-point type, from its bits.
    pub fn with_bits(self, bits: u64) -> Value<'ir> {
        let width = match self.kind() {
            TypeKind::LLVMFloatTypeKind => 32,
            TypeKind::LLVMDoubleTypeKind => 64,
            _ => return self.constant(bits),
        };
        Value::new(llvm!(LLVMConstBitCast(self.context().int(width).constant(bits).0, self.0)))
    }
}

impl<'ir> Value<'ir> {
    /// A vector of constants of one type.
    pub fn constant_vector(lanes: &[Self]) -> Self {
        let mut lanes: Vec<_> = lanes.iter().map(|lane| lane.checked(LLVMIsAConstant)).collect();
        // SAFETY: HANDLE; the length is the array's.
        Self::new(unsafe { LLVMConstVector(lanes.as_mut_ptr(), lanes.len() as u32) })
    }

    /// One lane, if this is a plain constant vector.
    pub fn constant_lane(self, lane: u32) -> Option<Self> {
        Self::non_null(self.is_constant().then(|| llvm!(LLVMGetAggregateElement(self.0, lane)))?)
    }

    /// The mask, if this shuffles fixed vectors. A negative entry is poison.
    pub fn shuffle_mask(self) -> Option<Vec<i32>> {
        let (_, lanes) = self.ty().as_vector().filter(|_| self.is(LLVMIsAShuffleVectorInst))?;
        Some((0..lanes).map(|lane| llvm!(LLVMGetMaskValue(self.0, lane))).collect())
    }
}

impl<'ir> Builder<'ir> {
    /// Lanes of two vectors of one type. A negative entry of the mask is poison.
    pub fn shuffle(&self, a: Value<'ir>, b: Value<'ir>, mask: &[i32]) -> Value<'ir> {
        assert!(a.ty() == b.ty());
        let index = a.ty().context().int(32);
        let lane =
            |&pick: &i32| u64::try_from(pick).map_or(index.poison(), |pick| index.constant(pick));
        let mask = Value::constant_vector(&mask.iter().map(lane).collect::<Vec<_>>());
        Value::new(llvm!(LLVMBuildShuffleVector(self.0, a.0, b.0, mask.0, UNNAMED)))
    }

    /// One lane of a vector.
    pub fn extract(&self, vector: Value<'ir>, lane: usize) -> Value<'ir> {
        self.extract_at(vector, vector.ty().context().int(64).constant(lane as u64))
    }

    /// The lane whose number is computed.
    pub fn extract_at(&self, vector: Value<'ir>, lane: Value<'ir>) -> Value<'ir> {
        Value::new(llvm!(LLVMBuildExtractElement(self.0, vector.0, lane.0, UNNAMED)))
    }

    /// A vector with one lane replaced.
    pub fn insert(&self, vector: Value<'ir>, value: Value<'ir>, lane: usize) -> Value<'ir> {
        self.insert_at(vector, value, vector.ty().context().int(64).constant(lane as u64))
    }

    /// The same for a lane whose number is computed.
    pub fn insert_at(&self, vector: Value<'ir>, value: Value<'ir>, lane: Value<'ir>) -> Value<'ir> {
        Value::new(llvm!(LLVMBuildInsertElement(self.0, vector.0, value.0, lane.0, UNNAMED)))
    }

    /// The negation of a float.
    pub fn negate_float(&self, value: Value<'ir>) -> Value<'ir> {
        Value::new(llvm!(LLVMBuildFNeg(self.0, value.0, UNNAMED)))
    }

    /// Calls an intrinsic by its name without type suffixes, such as `llvm.smax`.
    pub fn call_intrinsic(
        &self,
        name: &str,
        result: Type<'ir>,
        arguments: &[Value<'ir>],
    ) -> Value<'ir> {
        let mut arguments: Vec<_> = arguments.iter().map(|argument| argument.0).collect();
        // SAFETY: HANDLE; the length is the array's.
        Value::new(unsafe {
            shim::rvtti_build_intrinsic(
                self.0,
                name.into(),
                result.0,
                arguments.as_mut_ptr(),
                arguments.len(),
            )
        })
    }
}
