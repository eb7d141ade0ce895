//! Undoes a merge by stock's SLP vectorizer that does harm: the sum and the difference of products,
//! as one vector of two lanes. On AArch64 that takes both operations and a blend, where each scalar
//! would be one fused multiply-add.

use crate::bisect::allows_rewrite;
use rvtti_ffi::ir::{Builder, Opcode, Value};
use rvtti_ffi::pass::PassContext;
use std::collections::HashMap;

/// How many operations lie between the store and the loads, at most.
const DEEPEST: u32 = 6;

/// The vector and the lane in it that a lane of a shuffle takes.
fn picked(shuffle: Value<'_>, lane: usize) -> Option<(Value<'_>, usize)> {
    let pick = usize::try_from(shuffle.shuffle_mask()?[lane]).ok()?;
    let lanes = shuffle.operand(0).ty().as_vector().filter(|vector| vector.1 == 2)?.1 as usize;
    Some((shuffle.operand(pick / lanes), pick % lanes))
}

/// One lane of a tree of vector operations.
enum Lane<'ir> {
    Scalar(Value<'ir>),
    Loaded(Value<'ir>, usize),
    Computed(Value<'ir>, Box<[Self; 2]>),
}

impl<'ir> Lane<'ir> {
    fn of(vector: Value<'ir>, lane: usize, depth: u32) -> Option<Self> {
        let below = |vector, lane| Self::of(vector, lane, depth.checked_sub(1)?);
        match vector.opcode() {
            None => {
                vector.is_constant().then(|| vector.constant_lane(lane as u32))?.map(Self::Scalar)
            }
            Some(Opcode::LLVMLoad) if vector.is_simple_access() => Some(Self::Loaded(vector, lane)),
            Some(Opcode::LLVMShuffleVector) => {
                picked(vector, lane).and_then(|(from, lane)| below(from, lane))
            }
            Some(Opcode::LLVMInsertElement) => match vector.operand(2).as_int()? == lane as u64 {
                true => Some(Self::Scalar(vector.operand(1))),
                false => below(vector.operand(0), lane),
            },
            Some(Opcode::LLVMFAdd | Opcode::LLVMFSub | Opcode::LLVMFMul)
                if vector.users().count() <= 2 =>
            {
                Some(Self::Computed(
                    vector,
                    Box::new([below(vector.operand(0), lane)?, below(vector.operand(1), lane)?]),
                ))
            }
            _ => None,
        }
    }

    /// Computes it at `builder`. Each load stays where its vector was.
    fn write(
        &self,
        builder: &Builder<'ir>,
        loaded: &mut HashMap<(Value<'ir>, usize), Value<'ir>>,
    ) -> Value<'ir> {
        match self {
            Self::Scalar(value) => *value,
            &Self::Loaded(vector, lane) => *loaded.entry((vector, lane)).or_insert_with(|| {
                let builder = Builder::before(vector);
                let (address, alignment) = place_of(&builder, vector, vector, lane);
                builder.load(vector.ty().as_vector().expect("it has lanes").0, address, alignment)
            }),
            Self::Computed(vector, operands) => {
                let [left, right] =
                    operands.each_ref().map(|operand| operand.write(builder, loaded));
                let value = builder.binary(vector.opcode().expect("an operation"), left, right);
                vector.fast_math().inspect(|&flags| value.add_fast_math(flags));
                value
            }
        }
    }
}

/// The address and alignment of a lane of the `vector` that `access` loads or stores.
fn place_of<'ir>(
    builder: &Builder<'ir>,
    access: Value<'ir>,
    vector: Value<'ir>,
    lane: usize,
) -> (Value<'ir>, u32) {
    let (types, pointer) = (vector.ty().context(), access.operands().last().expect("an address"));
    let size = if vector.ty() == types.double().vector(2) { 8 } else { 4 };
    (
        builder.offset(pointer, types.int(32).constant(size * lane as u64)),
        access.alignment().min(size as u32),
    )
}

/// Splits the store of such a pair. Gives the pair, which is then unused.
pub fn split<'ir>(store: Value<'ir>, context: &PassContext) -> Option<Value<'ir>> {
    let (pair, types) = (store.operand(0), store.ty().context());
    let is_pair = [types.float(), types.double()].iter().any(|lane| lane.vector(2) == pair.ty());
    let is_blend =
        is_pair && pair.opcode() == Some(Opcode::LLVMShuffleVector) && pair.users().count() == 1;
    let [a, b] =
        [0, 1].map(|lane| is_blend.then(|| picked(pair, lane)).flatten().map(|pick| pick.0));
    let (a, b) = (a?, b?);
    let can_fuse = |value: Value| value.fast_math().is_some_and(|flags| flags.contracts());
    let is_own_product = |term: Value<'ir>| {
        term.opcode() == Some(Opcode::LLVMFMul)
            && can_fuse(term)
            && term.users().all(|user| user == a || user == b)
    };
    let fuses = |side: Value<'ir>, opcode| {
        side.opcode() == Some(opcode) && can_fuse(side) && side.operands().any(is_own_product)
    };
    let triple = store.block()?.function().module().triple();
    let is_harmful = [(a, b), (b, a)]
        .iter()
        .any(|&(a, b)| fuses(a, Opcode::LLVMFAdd) && fuses(b, Opcode::LLVMFSub))
        && ["aarch64", "arm64"].iter().any(|arch| triple.starts_with(arch));
    let lanes =
        is_harmful.then(|| Some([Lane::of(pair, 0, DEEPEST)?, Lane::of(pair, 1, DEEPEST)?]))??;
    allows_rewrite(context, store).then_some(())?;
    let (builder, mut loaded) = (Builder::before(store), HashMap::new());
    for (lane, value) in lanes.map(|lane| lane.write(&builder, &mut loaded)).into_iter().enumerate()
    {
        let (address, alignment) = place_of(&builder, store, pair, lane);
        builder.store(value, address, alignment);
    }
    context.remarks.passed(
        store,
        "SplitPair",
        "a sum and a difference of products are fused one by one",
    );
    store.erase();
    Some(pair)
}
