//! Expands short copies into accesses that may overlap each other.
//!
//! A move of 7 bytes is two words, at 0 and at 3. Likewise any length from `w` to `2w` is `w` bytes
//! from the start and `w` up to the end, so a bounded length needs one branch for each power of two.
//! All loads come before all stores, which makes the code right for overlapping moves too, and no
//! access leaves the bytes that the call names.
//!
//! A fill has no branch, since a library's `memset` may have none either. It makes one store for
//! each bit of the length, and sends those for clear bits to a scratch word on the stack.

use super::{Kind, Transfer};
use rvtti_ffi::ir::{Block, Builder, Function, IntPredicate, Opcode, Type, Value};
use rvtti_ffi::pass::PassContext;
use std::cell::OnceCell;
use std::collections::HashSet;
use std::ops::RangeInclusive;

/// The most values that an expansion holds in registers.
const MOST_PIECES: u64 = 4;
/// Below this length, the first, middle and last byte cover everything with no branch.
const TINY: u64 = 4;

/// One call to expand, and the lengths that it can have.
pub struct Plan<'ir> {
    pub transfer: Transfer<'ir>,
    lengths: RangeInclusive<u64>,
}

/// Expands the short copies of one function.
pub struct Expander<'a, 'ir> {
    function: Function<'ir>,
    context: &'a PassContext,
    /// The widest integer that is fast at any address, in bytes.
    word: u64,
    /// The same, with vectors.
    widest: u64,
    /// The entry block's instructions up to its last `alloca`, which must stay in that block.
    prologue: HashSet<Value<'ir>>,
    /// Takes the stores that a fill does not need.
    scratch: OnceCell<Value<'ir>>,
}

/// An offset and a size in bytes.
type Piece<'ir> = (Value<'ir>, u64);

impl<'a, 'ir> Expander<'a, 'ir> {
    pub fn new(function: Function<'ir>, context: &'a PassContext) -> Self {
        let if_fast = |bytes: &u64| *bytes > 1 && context.is_unaligned_fast(function, *bytes);
        let word = Some(context.word_bytes(function).min(8)).filter(if_fast).unwrap_or(1);
        let vector = Some(context.vector_bytes(function).min(16)).filter(if_fast).unwrap_or(1);
        let widest = if word > 1 { word.max(vector) } else { 1 };
        let entry: Vec<_> = function.blocks().take(1).flat_map(Block::instructions).collect();
        let prologue = entry.into_iter().rev().skip_while(|at| at.stack_object_size().is_none());
        Self {
            function,
            context,
            word,
            widest,
            prologue: prologue.collect(),
            scratch: OnceCell::new(),
        }
    }

    pub fn plan(&self, transfer: Transfer<'ir>) -> Option<Plan<'ir>> {
        if let Some(length) = transfer.length().as_int() {
            // Back ends overlap the pieces of copies and fills themselves.
            let saves_a_piece = transfer.kind == Kind::Move
                && length <= MOST_PIECES * self.widest
                && (length % self.widest).count_ones() > 1 + u32::from(length < self.widest);
            return saves_a_piece.then_some(Plan { transfer, lengths: length..=length });
        }
        let lengths = self.context.unsigned_bounds(transfer.length(), transfer.call);
        let limit = match transfer.kind {
            _ if self.word < TINY => TINY - 1,
            Kind::Fill => 2 * self.word - 1,
            Kind::Copy | Kind::Move => MOST_PIECES * self.word,
        };
        if *lengths.end() > limit {
            let message = format_args!("the length is not known to be at most {limit} bytes");
            self.context.remarks.missed(transfer.call, "NotExpanded", message);
            return None;
        }
        (*lengths.end() > 0 && !lengths.is_empty() && !self.prologue.contains(&transfer.call))
            .then_some(Plan { transfer, lengths })
    }

    pub fn apply(&self, Plan { transfer, lengths }: Plan<'ir>) {
        let (shortest, longest) = lengths.into_inner();
        let message = format_args!("copy of at most {longest} bytes made inline");
        self.context.remarks.passed(transfer.call, "Expanded", message);
        if transfer.length().is_constant() {
            self.emit(&Builder::before(transfer.call), transfer, &self.fixed_pieces(longest));
        } else if transfer.kind == Kind::Fill {
            self.emit_fill(transfer, longest);
        } else {
            self.emit_ladder(transfer, shortest, longest);
        }
        transfer.call.erase();
    }

    fn index_type(&self) -> Type<'ir> {
        let module = self.function.module();
        module.context().int(module.pointer_bits())
    }

    fn length_as_index(&self, builder: &Builder<'ir>, transfer: Transfer<'ir>) -> Value<'ir> {
        let (length, index) = (transfer.length(), self.index_type());
        let is_narrow = length.ty().int_bits() < index.int_bits();
        builder.cast(if is_narrow { Opcode::LLVMZExt } else { Opcode::LLVMTrunc }, length, index)
    }

    fn emit_fill(&self, transfer: Transfer<'ir>, longest: u64) {
        let context = self.function.module().context();
        let word = context.int(8 * self.word as u32);
        let scratch = *self.scratch.get_or_init(|| self.function.add_stack_object(word));
        let builder = Builder::before(transfer.call);
        let length = self.length_as_index(&builder, transfer);
        let constant = |value| length.ty().constant(value);
        let byte = builder.cast(Opcode::LLVMZExt, transfer.source(), word);
        let pattern = builder.binary(Opcode::LLVMMul, byte, word.constant(u64::MAX / 0xff));
        for size in (0..=longest.ilog2()).map(|bit| 1 << bit) {
            let bit = builder.binary(Opcode::LLVMAnd, length, constant(size));
            let is_set = builder.icmp(IntPredicate::LLVMIntNE, bit, constant(0));
            // This store goes after those for the higher bits.
            let higher = constant((2 * size).wrapping_neg());
            let start = if 2 * size > longest {
                constant(0)
            } else {
                builder.binary(Opcode::LLVMAnd, length, higher)
            };
            let width = size.min(self.word);
            let value = builder.cast(Opcode::LLVMTrunc, pattern, context.int(8 * width as u32));
            for offset in (0..size).step_by(width as usize) {
                let place = at(&builder, at(&builder, transfer.target(), start), constant(offset));
                let place = builder.select(is_set, place, scratch);
                // The back end must not turn it into a branch.
                if place.opcode() == Some(Opcode::LLVMSelect) {
                    place.mark("unpredictable");
                }
                builder.store(value, place, 1);
            }
        }
    }

    fn fixed_pieces(&self, length: u64) -> Vec<Piece<'ir>> {
        let width = self.widest.min(1 << length.ilog2());
        let tail = (length % width).next_power_of_two();
        let whole = (0..length / width).map(|index| (index * width, width));
        let pieces = whole.chain([(length - tail, tail)]);
        pieces.map(|(offset, size)| (self.index_type().constant(offset), size)).collect()
    }

    /// Tests for each class of lengths, longest first.
    fn emit_ladder(&self, transfer: Transfer<'ir>, shortest: u64, longest: u64) {
        let mut test = transfer.call.block().expect("an instruction");
        let rest = transfer.call.split_block();
        test.terminator().erase();
        let append_to = |block| {
            let builder = Builder::at_end(block);
            builder.locate_at(transfer.call);
            builder
        };
        let (length, index) = (self.length_as_index(&append_to(test), transfer), self.index_type());

        let top = if longest < TINY { 1 } else { TINY.max(longest.next_power_of_two() / 2) };
        let below = |&least: &u64| (least > 1).then_some(if least > TINY { least / 2 } else { 1 });
        for least in std::iter::successors(Some(top), below) {
            let is_last = least <= shortest;
            let body = if is_last { test } else { rest.insert_before() };
            let builder = append_to(body);
            self.emit(&builder, transfer, &self.class_pieces(&builder, length, least));
            builder.jump(rest);
            if is_last {
                break;
            }
            let shorter = if least == 1 { rest } else { rest.insert_before() };
            let builder = append_to(test);
            let fits = builder.icmp(IntPredicate::LLVMIntUGE, length, index.constant(least));
            builder.branch(fits, body, shorter);
            test = shorter;
        }
    }

    /// Pieces that cover any length from `least` to twice that, or from 1 to 3.
    fn class_pieces(
        &self,
        builder: &Builder<'ir>,
        length: Value<'ir>,
        least: u64,
    ) -> Vec<Piece<'ir>> {
        let constant = |value| length.ty().constant(value);
        let from_end = |bytes| builder.binary(Opcode::LLVMSub, length, constant(bytes));
        if least == 1 {
            let middle = builder.binary(Opcode::LLVMLShr, length, constant(1));
            return vec![(constant(0), 1), (middle, 1), (from_end(1), 1)];
        }
        let width = least.min(self.word);
        let offsets = (0..least).step_by(width as usize);
        offsets.flat_map(|at| [(constant(at), width), (from_end(least - at), width)]).collect()
    }

    fn emit(&self, builder: &Builder<'ir>, transfer: Transfer<'ir>, pieces: &[Piece<'ir>]) {
        let context = self.function.module().context();

        let fetch = |&(offset, size): &Piece<'ir>| {
            let element = context.int(8 * size.min(self.word) as u32);
            let lanes = (size / self.word) as u32;
            let ty = if lanes > 1 { element.vector(lanes) } else { element };
            builder.load(ty, at(builder, transfer.source(), offset), 1)
        };
        let values: Vec<_> = pieces.iter().map(fetch).collect();
        for (value, &(offset, _)) in values.into_iter().zip(pieces) {
            builder.store(value, at(builder, transfer.target(), offset), 1);
        }
    }
}

fn at<'ir>(builder: &Builder<'ir>, base: Value<'ir>, offset: Value<'ir>) -> Value<'ir> {
    if offset.is_null() { base } else { builder.offset(base, offset) }
}
