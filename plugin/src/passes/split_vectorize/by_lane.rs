//! Masked loads and stores on a target that has none for their type.
//!
//! A store is whole if all lanes are on, and else loops over those that are. A load with a lane that
//! is on cannot fault within that lane's page, so it is whole unless it crosses a page.

use super::ahead::ReadAhead;
use super::machine::Machine;
use super::operations::ty_of;
use super::{DONE, gates};
use itertools::Itertools;
use rvtti_ffi::ir::IntPredicate::{LLVMIntEQ, LLVMIntNE, LLVMIntULE};
use rvtti_ffi::ir::{Block, Builder, Opcode, Value};
use rvtti_lanes::target::Query;
use rvtti_lanes::{Op, Ty};

/// The price in plain accesses, if half the lanes are on.
pub fn price(query: Query) -> u64 {
    let is_whole = matches!(query.op, Op::Load { .. }) && query.ty.bytes() >= 8;
    7 + if is_whole { 0 } else { query.ty.lanes as u64 }
}

/// A block that is being written.
type Open<'ir> = (Block<'ir>, Builder<'ir>);

/// One masked access, in a block that is being replaced with branches.
struct Access<'ir> {
    call: Value<'ir>,
    ty: Ty,
    pointer: Value<'ir>,
    /// The mask, as an `i64`.
    bits: Value<'ir>,
    after: Block<'ir>,
}

/// Replaces the masked accesses of the vectorizer's code that the target cannot do.
pub fn expand_all(machine: &Machine) {
    let blocks = machine.function.blocks_in_order();
    let instructions = blocks.into_iter().flat_map(Block::instructions);
    let is_ours = |call: &Value| {
        matches!(call.intrinsic(), Some("llvm.masked.load" | "llvm.masked.store"))
            && call.metadata(DONE).is_some()
    };
    for call in instructions.filter(is_ours).collect_vec() {
        expand(call, machine);
    }
}

fn expand(call: Value, machine: &Machine) -> Option<()> {
    let (module, is_store) = (machine.function.module(), call.intrinsic()? == "llvm.masked.store");
    let value = if is_store { call.operand(0) } else { call };
    let ty = ty_of(value.ty(), module).filter(|ty| !machine.can_mask(ty.elem))?;
    let ahead = machine.reads_ahead()?;
    let (types, head) = (module.context(), call.block()?);
    let mask = call.operands().find(|mask| mask.ty() == types.int(1).vector(ty.lanes as u32))?;
    let after = call.split_block();
    head.terminator().erase();
    let builder = Builder::at_end(head);
    builder.locate_at(call);
    let bits = builder.cast(Opcode::LLVMBitCast, mask, types.int(ty.lanes as u32));
    let bits = builder.cast(Opcode::LLVMZExt, bits, types.int(64));
    let access = Access { call, ty, pointer: call.operand(is_store.into()), bits, after };
    if is_store {
        access.store((head, builder), value);
    } else {
        let loaded = Builder::before(call).phi(call.ty());
        access.load((head, builder), loaded, ahead);
        call.replace_uses_with(loaded);
    }
    call.erase();
    Some(())
}

impl<'ir> Access<'ir> {
    fn new_block(&self) -> Open<'ir> {
        let block = self.after.insert_before();
        let builder = Builder::at_end(block);
        builder.locate_at(self.call);
        (block, builder)
    }

    fn is_empty(&self, builder: &Builder<'ir>) -> Value<'ir> {
        builder.icmp(LLVMIntEQ, self.bits, self.bits.ty().zero())
    }

    /// Ends a block with a skip of the access if no lane is on. Gives the block that goes on.
    fn unless_empty(&self, builder: &Builder<'ir>) -> Open<'ir> {
        let some = self.new_block();
        builder.branch(self.is_empty(builder), self.after, some.0);
        some
    }

    fn store(&self, (_, builder): Open<'ir>, value: Value<'ir>) {
        let (block, builder) = self.unless_empty(&builder);
        let [whole, each] = [(); 2].map(|()| self.new_block());
        let all = self.bits.ty().constant(u64::MAX >> (64 - self.ty.lanes));
        builder.branch(builder.icmp(LLVMIntEQ, self.bits, all), whole.0, each.0);
        whole.1.store(value, self.pointer, 1).mark(DONE);
        whole.1.jump(self.after);
        self.for_each_lane(block, &each, |lane, address| {
            each.1.store(each.1.extract_at(value, lane), address, 1).mark(DONE);
        });
    }

    /// Gives `loaded` a value for each way out of the block.
    fn load(&self, mut open: Open<'ir>, loaded: Value<'ir>, ahead: ReadAhead) {
        let (ty, bytes, word) = (loaded.ty(), self.ty.bytes(), self.bits.ty());
        if ahead.can_load(bytes) {
            let (whole, crosses, builder) = (self.new_block(), self.new_block(), &open.1);
            let address = builder.cast(Opcode::LLVMPtrToInt, self.pointer, word);
            let start =
                builder.binary(Opcode::LLVMAnd, address, word.constant(ahead.page as u64 - 1));
            let fits =
                builder.icmp(LLVMIntULE, start, word.constant(ahead.page as u64 - bytes as u64));
            builder.branch(fits, whole.0, crosses.0).mark_likely();
            // A branch on the mask would often be mispredicted.
            let is_read = whole.1.icmp(LLVMIntNE, self.bits, word.zero());
            let pointer = gates::source(&whole.1, open.0.function(), is_read, self.pointer);
            loaded.add_incoming(ahead.load(&whole.1, ty, bytes, pointer), whole.0);
            whole.1.jump(self.after);
            open = crosses;
        }
        loaded.add_incoming(ty.zero(), open.0);
        let ((block, builder), each) = (self.unless_empty(&open.1), self.new_block());
        builder.jump(each.0);
        let partial = each.1.phi(ty);
        partial.add_incoming(ty.zero(), block);
        self.for_each_lane(block, &each, |lane, address| {
            let element = each.1.load(ty.as_vector().expect("it has lanes").0, address, 1);
            element.mark(DONE);
            let fuller = each.1.insert_at(partial, element, lane);
            [partial, loaded].into_iter().for_each(|phi| phi.add_incoming(fuller, each.0));
        });
    }

    /// Makes a block, which `from` leads to, a loop over the number and address of each lane that is on.
    fn for_each_lane(
        &self,
        from: Block<'ir>,
        (block, builder): &Open<'ir>,
        body: impl FnOnce(Value<'ir>, Value<'ir>),
    ) {
        let word = self.bits.ty();
        let left = builder.phi(word);
        let is_never_zero = word.context().int(1).constant(1);
        let lane = builder.call_intrinsic("llvm.cttz", word, &[left, is_never_zero]);
        let offset =
            builder.binary(Opcode::LLVMMul, lane, word.constant(self.ty.elem.bytes() as u64));
        body(lane, builder.offset(self.pointer, offset));
        let below = builder.binary(Opcode::LLVMSub, left, word.constant(1));
        let rest = builder.binary(Opcode::LLVMAnd, left, below);
        left.add_incoming(self.bits, from);
        left.add_incoming(rest, *block);
        let back = builder.branch(builder.icmp(LLVMIntEQ, rest, word.zero()), self.after, *block);
        back.set_loop_option("llvm.loop.isvectorized", Some(1));
        back.set_loop_option("llvm.loop.unroll.disable", None);
    }
}
