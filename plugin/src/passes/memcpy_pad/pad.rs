//! Pads a stack object and its initialiser, so that the copy has no byte or halfword tail.
//!
//! ```text
//! %b = alloca [11 x i8]           %b = alloca [12 x i8], align 4
//! memcpy(%b, @text, 11)     =>    memcpy(%b, @padded, 12)
//! ```
//!
//! Each copy is judged alone, and grows only if it ends where its object does. The added bytes then
//! fall in space that we add, which the program cannot name. The source is never resized: the copy
//! gets a constant of its own, so other users and string merging see the original.

use super::{Kind, Transfer};
use rvtti_ffi::ir::{Function, Value};
use rvtti_ffi::pass::PassContext;
use std::collections::{HashMap, HashSet};

/// Past this many bytes, back ends call the library, where a tail costs no code.
const LIMIT: u64 = 64;
/// The longest copy that a profile can have padded.
const LONGEST: u64 = 1024;

/// How a back end expands a copy of constant size.
#[derive(Clone, Copy)]
struct Expansion {
    /// The most bytes that one instruction stores.
    widest: u64,
    /// Up to how many bytes past a multiple of 16 it covers with ever narrower stores. For more, it
    /// has one store that overlaps.
    longest_tail: u64,
    /// The most stores that it makes before it calls the library instead.
    store_limit: u64,
}

impl Expansion {
    fn of(function: Function, context: &PassContext) -> Option<Self> {
        let (word, vector) = (context.word_bytes(function), context.vector_bytes(function));
        let overlapping = Self { widest: word.max(vector), longest_tail: 0, store_limit: 8 };
        let overlaps = context.is_unaligned_fast(function, word);
        Some(match function.module().triple().split('-').next()? {
            "x86_64" => overlapping,
            // It stores pairs of vectors.
            "aarch64" | "arm64" if overlaps => Self { widest: word.max(2 * vector), ..overlapping },
            "aarch64" | "arm64" => overlapping,
            "riscv32" | "riscv64" if overlaps => overlapping,
            "riscv32" | "riscv64" => {
                Self { longest_tail: if vector == 0 { 15 } else { 7 }, ..overlapping }
            }
            name if name.starts_with("arm") || name.starts_with("thumb") => {
                Self { widest: word, longest_tail: 15, store_limit: LIMIT }
            }
            _ => return None,
        })
    }

    /// The size to copy in place of `size`.
    fn padded(self, size: u64) -> u64 {
        if size > LIMIT {
            return size;
        }
        let whole = size.next_power_of_two();
        // Just past a power of two, the rest is one cheap store already.
        if whole <= self.widest && 5 * size > 3 * whole {
            return whole;
        }
        let stores = size / self.widest + u64::from((size % self.widest).count_ones());
        if size % 16 <= self.longest_tail && stores <= self.store_limit {
            size.next_multiple_of(4)
        } else {
            size
        }
    }
}

/// One copy or fill to pad.
pub struct Plan<'ir> {
    pub transfer: Transfer<'ir>,
    object: Value<'ir>,
    /// Where in the object the copy starts.
    offset: u64,
    length: u64,
    padded: u64,
    alignment: u64,
    /// The constant global that is copied, and the bytes taken from it.
    source: Option<(Value<'ir>, Vec<u8>)>,
}

/// The constants that padding has made and replaced in a module.
#[derive(Default)]
pub struct Constants<'ir> {
    made: HashMap<(Vec<u8>, u64), Value<'ir>>,
    replaced: HashSet<Value<'ir>>,
}

impl Constants<'_> {
    /// Deletes the originals that are no longer used.
    pub fn erase_replaced(self) {
        self.replaced.into_iter().for_each(Value::erase_global_if_unused);
    }
}

/// Pads the copies of one function.
pub struct Padder<'a, 'ir> {
    function: Function<'ir>,
    context: &'a PassContext,
    /// What in the function can tell how large its stack objects are.
    observer: Option<&'static str>,
}

impl<'a, 'ir> Padder<'a, 'ir> {
    pub fn new(function: Function<'ir>, context: &'a PassContext) -> Self {
        let guards = ["ssp", "sspstrong", "sspreq", "safestack"];
        let observer = if guards.iter().any(|guard| function.has_attribute(guard)) {
            Some("the stack protector would miss an overflow into the padding")
        } else if function.instructions().any(|at| at.intrinsic() == Some("llvm.objectsize")) {
            Some("the function still asks for an object's size")
        } else {
            None
        };
        Self { function, context, observer }
    }

    pub fn plan(&self, transfer: Transfer<'ir>) -> Option<Plan<'ir>> {
        let module = self.function.module();
        let length = transfer.length().as_int().filter(|length| (1..=LONGEST).contains(length))?;
        let (object, offset) = module.strip_constant_offset(transfer.target());
        let (size, offset) = (object.stack_object_size()?, u64::try_from(offset).ok()?);
        let source = match transfer.kind {
            Kind::Fill => None,
            Kind::Copy | Kind::Move => {
                let (global, start) = module.strip_constant_offset(transfer.source());
                Some((global, global.constant_bytes(start.try_into().ok()?, length as usize)?))
            }
        };
        let padded = match crate::tti::memcpy_padding(self.function, length) {
            Some(unit) => length.next_multiple_of(unit),
            None => Expansion::of(self.function, self.context)?.padded(length),
        };
        if padded <= length {
            return None;
        }
        let alignment = self.context.word_bytes(self.function).min(8).min(1 << padded.ilog2());
        let obstacle = if offset + length != size {
            Some("it does not reach the end of its object")
        } else if offset % alignment != 0 {
            Some("it does not start at a word of its object")
        } else {
            self.observer
        };
        if let Some(reason) = obstacle {
            let message = format_args!("copy of {length} bytes not padded: {reason}");
            self.context.remarks.missed(transfer.call, "NotPadded", message);
            return None;
        }
        Some(Plan { transfer, object, offset, length, padded, alignment, source })
    }

    pub fn apply(&self, plan: Plan<'ir>, constants: &mut Constants<'ir>) {
        let Plan { transfer, object, length, padded, alignment, .. } = plan;
        let call = transfer.call;
        self.grow(object, plan.offset + padded, alignment as u32);
        if let Some((original, mut bytes)) = plan.source {
            bytes.resize(padded as usize, 0);
            let module = self.function.module();
            let made = constants.made.entry((bytes, alignment));
            let source = made.or_insert_with_key(|key| module.add_constant(&key.0, key.1 as u32));
            call.set_operand(Transfer::SOURCE, *source);
            call.set_argument_alignment(Transfer::SOURCE, alignment);
            constants.replaced.insert(original);
        }
        call.set_operand(Transfer::LENGTH, transfer.length().ty().constant(padded));
        let promised = call.argument_alignment(Transfer::TARGET);
        call.set_argument_alignment(Transfer::TARGET, promised.max(alignment));
        call.drop_alias_metadata();
        let message = format_args!("copy of {length} bytes padded to {padded}");
        self.context.remarks.passed(call, "Padded", message);
    }

    /// Another copy may have grown the object already.
    fn grow(&self, object: Value<'ir>, size: u64, alignment: u32) {
        let module = self.function.module();
        let size = size.max(object.stack_object_size().expect("a stack object"));
        let fitting = object.allocated_type().array_element().and_then(|element| {
            let stride = module.alloc_size(element)?;
            size.is_multiple_of(stride).then(|| element.array(size / stride))
        });
        let ty = fitting.unwrap_or_else(|| module.context().int(8).array(size));
        object.reallocate(ty, object.alignment().max(alignment));
    }
}
