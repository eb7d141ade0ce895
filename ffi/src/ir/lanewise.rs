//! Vector operations that treat each lane alone.

use super::{Builder, Type, Value};
use crate::shim;

impl<'ir> Value<'ir> {
    /// Whether this is such an operation, and cannot trap whatever its lanes hold.
    pub fn is_lanewise(self) -> bool {
        llvm!(shim::rvtti_is_lanewise(self.0))
    }

    /// Whether two instructions do the same to operands of the same types. Flags may differ.
    pub fn is_same_operation(self, other: Self) -> bool {
        llvm!(shim::rvtti_is_same_operation(self.instruction(), other.instruction()))
    }

    /// The operands, without the function that a call names.
    pub fn inputs(self) -> impl Iterator<Item = Self> {
        self.operands().take(self.operand_count() - usize::from(self.called_value().is_some()))
    }
}

impl<'ir> Builder<'ir> {
    /// Does what each of `models` does, to `inputs`, with the flags that all of them have. The
    /// types may differ from the models' in their number of lanes.
    pub fn like(&self, ty: Type<'ir>, models: &[Value<'ir>], inputs: &[Value<'ir>]) -> Value<'ir> {
        assert!(models[0].is_lanewise() && models[0].inputs().count() == inputs.len());
        let (mut models, mut inputs) = (models.to_vec(), inputs.to_vec());
        let (first, second) = (models.as_mut_ptr().cast(), inputs.as_mut_ptr().cast());
        // SAFETY: HANDLE; a handle is a transparent wrapper.
        Value::new(unsafe {
            shim::rvtti_build_like(self.0, ty.0, first, models.len(), second, inputs.len())
        })
    }
}
