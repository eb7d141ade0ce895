//! Two byte shuffles of the same two vectors, on x86.
//!
//! Each takes a `pshufb` for either source and a blend. If both alternate between their sources in
//! the same way, one `pshufb` for each source serves both, and two unpacks finish the job. That is
//! how such code is written with intrinsics, before the optimizer merges the steps.

use super::lanes::Shape;
use rvtti_ffi::ir::{Builder, Opcode, Value};

/// x86 shuffles bytes within groups of this many.
const GROUP: usize = 16;

/// What replaces each of two shuffles with the same operands. The first comes first in their block.
pub fn share<'ir>(pair: [Value<'ir>; 2], has_avx2: bool) -> Option<[Value<'ir>; 2]> {
    let masks = [byte_mask(pair[0])?, byte_mask(pair[1])?];
    let size = masks[0].len();
    let pshufb = match size {
        16 => "llvm.x86.ssse3.pshuf.b.128",
        32 if has_avx2 => "llvm.x86.avx2.pshuf.b",
        _ => return None,
    };
    let is_second = |entry: usize| entry >= size;
    let leads = is_second(masks[0][0]);
    let alternates = |run: &usize| {
        let is_in_turn = |(at, &entry)| is_second(entry) == (leads != (at / run % 2 == 1));
        masks.iter().all(|mask| mask.iter().enumerate().all(is_in_turn))
    };
    let run = [8, 4, 2, 1].into_iter().find(alternates)?;
    // The bytes of one source that one result takes from one group.
    let taken = |mask: &[usize], group: usize, second: bool| -> Vec<_> {
        let entries =
            mask[group..group + GROUP].iter().filter(|&&entry| is_second(entry) == second);
        entries.map(|&entry| (entry % size) as i32).collect()
    };
    // Cheaper instructions move whole words, or a run of neighbours.
    let is_scattered = |bytes: Vec<i32>| {
        !bytes
            .chunks(4)
            .all(|word| word[0] % 4 == 0 && word.iter().zip(word[0]..).all(|(&a, b)| a == b))
            && !bytes.iter().zip(bytes[0]..).all(|(&a, b)| a == b)
    };
    let is_blend =
        |mask: &Vec<usize>| mask.iter().enumerate().all(|(at, entry)| entry % size == at);
    let is_dear = |mask: &Vec<usize>| {
        !is_blend(mask)
            && [false, true].into_iter().all(|second| is_scattered(taken(mask, 0, second)))
    };
    masks.iter().all(is_dear).then_some(())?;

    let builder = Builder::before(pair[0]);
    let byte = pair[0].ty().context().int(8);
    let bytes = byte.vector(size as u32);
    let [first, second] = [leads, !leads].map(|second| {
        let groups = (0..size).step_by(GROUP);
        let order = groups.flat_map(|group| masks.iter().map(move |mask| (mask, group)));
        let order: Vec<_> = order.flat_map(|(mask, group)| taken(mask, group, second)).collect();
        let source = builder.cast(Opcode::LLVMBitCast, pair[0].operand(second.into()), bytes);
        // From a plain shuffle, the back end would merge the steps again.
        let control: Vec<_> =
            order.iter().map(|&at| byte.constant(at as u64 % GROUP as u64)).collect();
        builder.call_intrinsic(pshufb, bytes, &[source, Value::constant_vector(&control)])
    });
    Some([0, 1].map(|half| {
        let entry = |at: usize| {
            let (group, within) = (at / GROUP * GROUP, at % GROUP);
            let index = half * GROUP / 2 + within / (2 * run) * run + within % run;
            (within / run % 2 * size + group + index) as i32
        };
        let unpacked = builder.shuffle(first, second, &Vec::from_iter((0..size).map(entry)));
        builder.cast(Opcode::LLVMBitCast, unpacked, pair[half].ty())
    }))
}

/// The mask in bytes, if it is complete, keeps the size, and moves no byte out of its group.
fn byte_mask(shuffle: Value) -> Option<Vec<usize>> {
    let shape = Shape::of(shuffle).filter(|shape| matches!(shape.width, 8 | 16))?;
    let (width, size) = (shape.width as usize / 8, shape.bits() as usize / 8);
    (shuffle.operand(0).ty() == shuffle.ty() && size.is_multiple_of(GROUP)).then_some(())?;
    let lanes = shuffle.shuffle_mask()?.into_iter().map(|lane| usize::try_from(lane).ok());
    let lanes: Vec<_> = lanes.collect::<Option<_>>()?;
    let bytes: Vec<_> = lanes.iter().flat_map(|lane| lane * width..(lane + 1) * width).collect();
    bytes.iter().enumerate().all(|(at, entry)| entry % size / GROUP == at / GROUP).then_some(bytes)
}
