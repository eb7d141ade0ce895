//! Runs: adjacent bytes that one operation can produce.

use super::Merger;
use super::bytes::{Byte, size_of};
use rvtti_ffi::ir::{Builder, Opcode, Value};

/// How many instructions an access may be moved past.
const REACH: usize = 128;

/// Adjacent bytes of an integer.
pub struct Run<'ir> {
    pub size: usize,
    pub source: Source<'ir>,
    /// Whether the source has the bytes in the opposite order.
    pub reversed: bool,
}

pub enum Source<'ir> {
    Constant(u64),
    /// The bytes of a value from this one up.
    Value(Value<'ir>, usize),
    /// One load in place of several. It goes where the last of them is.
    Memory(Place<'ir>, Value<'ir>),
}

/// An address, as a base and a constant.
#[derive(Clone, Copy)]
pub struct Place<'ir> {
    pub base: Value<'ir>,
    pub offset: i64,
    pub alignment: u32,
}

impl<'ir> Place<'ir> {
    /// Where a load or store starts.
    pub fn of(access: Value<'ir>) -> Self {
        let module = access.block().expect("an instruction").function().module();
        let pointer = access.operand(access.operand_count() - 1);
        let (base, offset) = module.strip_constant_offset(pointer);
        Self { base, offset, alignment: access.alignment() }
    }

    pub fn plus(self, bytes: usize) -> Self {
        let alignment = if bytes == 0 { self.alignment } else { 1 };
        Self { offset: self.offset.wrapping_add(bytes as i64), alignment, ..self }
    }

    pub fn is_at(self, other: Self) -> bool {
        self.base == other.base && self.offset == other.offset
    }

    pub fn emit(self, builder: &Builder<'ir>) -> Value<'ir> {
        let offset = self.base.ty().context().int(64).constant(self.offset as u64);
        if self.offset == 0 { self.base } else { builder.offset(self.base, offset) }
    }
}

impl<'ir> Run<'ir> {
    pub fn merges_loads(&self) -> bool {
        matches!(self.source, Source::Memory(..))
    }

    /// The value that the run is taken from, which therefore stays.
    pub fn value(&self) -> Option<Value<'ir>> {
        if let Source::Value(value, _) = self.source { Some(value) } else { None }
    }

    /// How many instructions it takes, without truncation.
    pub fn cost(&self) -> usize {
        let fetch = matches!(self.source, Source::Memory(..) | Source::Value(_, 1..));
        usize::from(fetch) + usize::from(self.reversed)
    }
}

impl<'ir> Merger<'_, 'ir> {
    /// All of `bytes` as one run, if the target and the order of memory accesses allow it.
    pub(super) fn run(&self, bytes: &[Byte<'ir>]) -> Option<Run<'ir>> {
        let size = bytes.len();
        let constant = bytes.iter().rev().try_fold(0, |high, byte| match byte {
            Byte::Constant(low) if size <= 8 => Some(high << 8 | u64::from(*low)),
            _ => None,
        });
        let forwards = || constant.map(Source::Constant).or_else(|| self.source(bytes));
        if let Some(source) = forwards() {
            return Some(Run { size, source, reversed: false });
        }
        let backwards: Vec<_> = bytes.iter().rev().copied().collect();
        let source = self.source(&backwards).filter(|_| self.can_swap(size))?;
        Some(Run { size, source, reversed: true })
    }

    fn can_swap(&self, size: usize) -> bool {
        let function = self.block.function();
        matches!(size, 2 | 4 | 8) && self.context.byte_swap_cost(function, size as u32) <= 2
    }

    fn source(&self, bytes: &[Byte<'ir>]) -> Option<Source<'ir>> {
        let Byte::Of(value, first) = bytes[0] else { return None };
        if bytes.iter().enumerate().all(|(index, &byte)| byte == Byte::Of(value, first + index)) {
            return Some(Source::Value(value, first));
        }
        let place_of = |byte: Byte<'ir>| match byte {
            Byte::Of(_, index) => Some(Place::of(byte.load()?).plus(index)),
            Byte::Constant(_) => None,
        };
        let start = place_of(bytes[0])?;
        for (index, &byte) in bytes.iter().enumerate() {
            place_of(byte).filter(|place| place.is_at(start.plus(index)))?;
        }
        let loads: Vec<_> = bytes.iter().filter_map(|byte| byte.load()).collect();
        let is_open = self.can_access(start, bytes.len()) && !self.would_stall(start, bytes.len());
        Some(Source::Memory(start, is_open.then(|| self.gather(&loads))??))
    }

    pub(super) fn can_access(&self, place: Place<'ir>, size: usize) -> bool {
        let function = self.block.function();
        size.is_power_of_two()
            && size as u64 <= self.context.word_bytes(function)
            && place.base.ty() == place.base.ty().context().pointer()
            && (place.alignment as usize >= size
                || self.context.is_unaligned_fast(function, size as u64))
    }

    /// A load cannot take its data from a recent store that covers only part of it.
    fn would_stall(&self, start: Place<'ir>, size: usize) -> bool {
        let stored = |index| self.stored.get(&(start.base, start.plus(index).offset));
        (0..size).filter_map(stored).any(|&stored| stored < size)
    }

    /// The last of `accesses`, if all are in this block and the others can sink to it.
    pub(super) fn gather(&self, accesses: &[Value<'ir>]) -> Option<Value<'ir>> {
        let position = |access: &Value<'ir>| self.positions.get(access);
        let last = *accesses.iter().max_by_key(|access| position(access))?;
        let can_sink = |&access: &Value<'ir>| {
            let onwards = std::iter::successors(Some(access), |at| at.next()).take(REACH);
            let is_obstacle =
                |at| !accesses.contains(&at) && !self.context.can_move_past(access, at);
            onwards.take_while(|&at| !is_obstacle(at)).any(|at| at == last)
        };
        accesses.iter().all(|access| position(access).is_some() && can_sink(access)).then_some(last)
    }

    /// The run as an integer of its own size.
    pub(super) fn emit(&self, builder: &Builder<'ir>, run: &Run<'ir>) -> Value<'ir> {
        let ty = self.block.function().module().context().int(8 * run.size as u32);
        let value = match run.source {
            Source::Constant(bits) => ty.constant(bits),
            Source::Value(value, 0) => builder.cast(Opcode::LLVMTrunc, value, ty),
            Source::Value(value, first) => {
                let bits = value.ty().constant(8 * first as u64);
                builder.cast(Opcode::LLVMTrunc, builder.binary(Opcode::LLVMLShr, value, bits), ty)
            }
            Source::Memory(place, last) => {
                let builder = Builder::before(last);
                builder.load(ty, place.emit(&builder), place.alignment)
            }
        };
        if run.reversed { builder.call_intrinsic("llvm.bswap", ty, &[value]) } else { value }
    }
}

/// A load that is compared with these bytes, or a store of them.
pub struct Access<'ir> {
    pub at: Value<'ir>,
    pub place: Place<'ir>,
    pub bytes: Vec<Byte<'ir>>,
}

impl<'ir> Access<'ir> {
    pub fn new(at: Value<'ir>, bytes: Vec<Byte<'ir>>) -> Self {
        Self { at, place: Place::of(at), bytes }
    }

    /// All the bytes that this load reads.
    pub fn loaded(&self) -> impl Iterator<Item = Byte<'ir>> {
        (0..size_of(self.at).unwrap_or(0)).map(|index| Byte::Of(self.at, index))
    }
}

/// Whether `next` starts where `access` ends.
pub fn is_followed_by<'ir>(access: &Access<'ir>, next: &Access<'ir>) -> bool {
    access.place.plus(access.bytes.len()).is_at(next.place)
}

/// Cuts sorted accesses into chunks, each the longest that `merge` takes, or else a lone access.
pub fn chunks<'a, 'ir, T>(
    mut accesses: &'a [Access<'ir>],
    mut merge: impl FnMut(&[Access<'ir>], &[Byte<'ir>]) -> Option<T>,
) -> Vec<(&'a [Access<'ir>], Option<T>)> {
    let mut chunks = Vec::new();
    while !accesses.is_empty() {
        let pairs = accesses.windows(2).take(7);
        let adjacent = 1 + pairs.take_while(|pair| is_followed_by(&pair[0], &pair[1])).count();
        let merged = (2..=adjacent).rev().find_map(|count| {
            let chunk = &accesses[..count];
            let bytes: Vec<_> = chunk.iter().flat_map(|access| access.bytes.clone()).collect();
            Some((count, Some(bytes.len().is_power_of_two().then(|| merge(chunk, &bytes))??)))
        });
        let (count, merged) = merged.unwrap_or((1, None));
        chunks.push((&accesses[..count], merged));
        accesses = &accesses[count..];
    }
    chunks
}
