//! Conditional accesses without a branch: where its condition fails, each goes to a harmless address.

use super::DONE;
use rvtti_ffi::ir::{Builder, Function, Value};

/// The size of the widest access.
const WIDEST: usize = 64;
/// Marks the stack object that takes the stores which do not happen.
const SINK: &str = "rvtti.sink";

fn choose<'ir>(
    builder: &Builder<'ir>,
    condition: Value<'ir>,
    pointer: Value<'ir>,
    harmless: Value<'ir>,
) -> Value<'ir> {
    let chosen = builder.select(condition, pointer, harmless);
    chosen.mark("unpredictable");
    chosen
}

/// `pointer` if `condition` holds, and else the address of zeros.
pub fn source<'ir>(
    builder: &Builder<'ir>,
    function: Function<'ir>,
    condition: Value<'ir>,
    pointer: Value<'ir>,
) -> Value<'ir> {
    choose(
        builder,
        condition,
        pointer,
        function.module().shared_constant(c"rvtti.zeros", &[0; WIDEST]),
    )
}

/// Stores `value` at `pointer` if `condition` holds.
pub fn store<'ir>(
    builder: &Builder<'ir>,
    function: Function<'ir>,
    condition: Value<'ir>,
    value: Value<'ir>,
    pointer: Value<'ir>,
) -> Value<'ir> {
    let (first, size) = (function.instructions().next(), function.module().alloc_size(value.ty()));
    let is_sink =
        |object: &Value| object.metadata(SINK).is_some() && object.stack_object_size() >= size;
    let sink = first.filter(is_sink).unwrap_or_else(|| {
        let sink = function.add_stack_object(value.ty());
        sink.mark(SINK);
        sink
    });
    let store = builder.store(value, choose(builder, condition, pointer, sink), 1);
    store.mark(DONE);
    store
}
