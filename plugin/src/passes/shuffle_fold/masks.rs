//! Shuffles of comparison results.
//!
//! The optimizer moves such a shuffle onto the `i1` vector, which the back end then packs, shuffles
//! and widens again. In a register the result is as wide as what was compared, so shuffle it there.

use super::lanes::Shape;
use rvtti_ffi::ir::{Builder, IntPredicate, Opcode, Value};

/// If `shuffle` rearranges comparisons that are then used at their own width: it and its extensions,
/// each with what replaces it.
pub fn widen<'ir>(shuffle: Value<'ir>) -> Option<Vec<(Value<'ir>, Value<'ir>)>> {
    let (mask, first) = (shuffle.shuffle_mask()?, shuffle.operand(0));
    let compared = |at: Value<'ir>| {
        matches!(at.opcode()?, Opcode::LLVMICmp | Opcode::LLVMFCmp)
            .then(|| Shape::of(at.operand(0)))?
    };
    let shape = compared(first).map(|shape| shape.with_width(shape.width))?;
    let is_as_wide = |found: Option<Shape>| {
        found.is_some_and(|it| it.bits() == shape.bits() && it.width == shape.width)
    };
    let is_use_of_mask = |user: Value<'ir>| {
        matches!(user.opcode(), Some(Opcode::LLVMSExt | Opcode::LLVMSelect))
            && is_as_wide(Shape::of(user))
    };
    let second = shuffle.operand(1);
    let pays = shape.width > 8
        && (second.is_undefined() || is_as_wide(compared(second)))
        && shuffle.users().all(is_use_of_mask);
    pays.then_some(())?;

    let builder = Builder::before(shuffle);
    let [first, second] = [first, second].map(|at| builder.cast(Opcode::LLVMSExt, at, shape.ty()));
    let wide = builder.shuffle(first, second, &mask);
    let signs = builder.icmp(IntPredicate::LLVMIntSLT, wide, wide.ty().zero());
    let extensions = shuffle.users().filter(|user| user.opcode() == Some(Opcode::LLVMSExt));
    Some(extensions.map(|user| (user, wide)).chain([(shuffle, signs)]).collect())
}
