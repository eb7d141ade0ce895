//! Induction variables that are better as pointers than stock's strength reduction makes them.

use super::Loop;
use crate::bisect::allows_rewrite;
use rvtti_ffi::ir::{Builder, Opcode, Value};

/// A `phi` in a loop's header, as its first value and its next.
struct Induction<'ir> {
    start: Value<'ir>,
    next: Value<'ir>,
    /// Which operand of the `phi` is the next value.
    back_edge: usize,
}

impl<'ir> Induction<'ir> {
    /// `phi`, if each trip applies `opcode` to it.
    fn of(phi: Value<'ir>, around: Loop<'_, 'ir>, opcode: Opcode) -> Option<Self> {
        (phi.operand_count() == 2).then_some(())?;
        let back_edge = phi.incoming().position(|(_, block)| block != around.entry)?;
        let (start, next) = (phi.operand(1 - back_edge), phi.operand(back_edge));
        (next.opcode()? == opcode && next.operands().any(|operand| operand == phi))
            .then_some(Self { start, next, back_edge })
    }
}

/// Hides a pointer's progress from strength reduction, if the loop uses it with both constant and
/// run-time offsets. Stock would turn it into an index, and add that to a base for each constant.
pub fn keep_pointer<'ir>(phi: Value<'ir>, around: Loop<'_, 'ir>) -> Option<()> {
    let Induction { next, back_edge, .. } = Induction::of(phi, around, Opcode::LLVMGetElementPtr)?;
    let module = around.entry.function().module();
    let is_displaced = |at: Value<'ir>| {
        at.opcode() == Some(Opcode::LLVMGetElementPtr) && module.strip_constant_offset(at).0 == phi
    };
    let is_indexed = |at: Value<'ir>| {
        let is_invariant_bytes = |(index, scale)| scale == 1 && !around.defines(index);
        !is_displaced(at)
            && at.gep_terms(module).is_some_and(|(constant, indices)| {
                constant == 0 && indices.len() == 1 && is_invariant_bytes(indices[0])
            })
    };
    let is_address = |at: Value<'ir>| at.users().all(Value::is_simple_access);
    let offsets: Vec<_> = phi.users().filter(|&at| at != next && !at.is_simple_access()).collect();
    let pays = is_displaced(next)
        && next.users().all(|user| user == phi)
        && offsets.iter().all(|&at| (is_displaced(at) || is_indexed(at)) && is_address(at))
        && offsets.iter().any(|&at| is_displaced(at))
        && offsets.iter().any(|&at| is_indexed(at));
    (pays && allows_rewrite(around.context, next)).then_some(())?;
    phi.set_operand(back_edge, Builder::before(next.next()?).freeze(next));
    around.context.remarks.passed(next, "KeptPointer", "pointer kept in place of an index");
    Some(())
}

/// Replaces an index whose step varies, and that only forms addresses, by one pointer for each.
/// Stock leaves such an index, which a tail-folded vector loop has. Returns what is then unused.
pub fn bump_pointers<'ir>(phi: Value<'ir>, around: Loop<'_, 'ir>) -> Option<Vec<Value<'ir>>> {
    let Induction { start, next, back_edge } = Induction::of(phi, around, Opcode::LLVMAdd)?;
    let step = next.operands().find(|&operand| operand != phi && around.defines(operand))?;
    (phi.ty().int_bits()? == 64 && next.users().all(|user| user == phi)).then_some(())?;
    let module = around.entry.function().module();
    let as_stream = |gep: Value<'ir>| match gep.gep_terms(module)? {
        (0, indices)
            if indices.len() == 1 && around.defines(gep) && !around.defines(gep.operand(0)) =>
        {
            Some((gep, phi.ty().constant(indices[0].1 as u64)))
        }
        _ => None,
    };
    let users = phi.users().filter(|&user| user != next);
    let streams: Vec<_> = users.map(as_stream).collect::<Option<_>>()?;
    // Inside another loop, each pointer is a copy to make and a register to find on every entry.
    (streams.len() <= 2 || around.cycle.parent().is_none()).then_some(())?;
    let (_, latch) = phi.incoming().nth(back_edge)?;
    allows_rewrite(around.context, phi).then_some(())?;
    let message = format_args!("index replaced by {} pointers", streams.len());
    around.context.remarks.passed(streams.first()?.0, "BumpedPointers", message);

    let mut unused = vec![phi];
    for (gep, scale) in streams {
        let advance = |before, pointer, count| {
            let builder = Builder::before(before);
            builder.offset(pointer, builder.binary(Opcode::LLVMMul, count, scale))
        };
        let pointer = Builder::before(phi).phi(gep.ty());
        pointer
            .add_incoming(advance(around.entry.terminator(), gep.operand(0), start), around.entry);
        pointer.add_incoming(advance(latch.terminator(), pointer, step), latch);
        gep.replace_uses_with(pointer);
        unused.push(gep);
    }
    // The index and its increment use only each other.
    phi.set_operand(back_edge, start);
    unused.push(next);
    Some(unused)
}
