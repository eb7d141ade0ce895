//! Moves the chosen lanes of a register to its front, or the front lanes to the chosen ones.

use super::super::Vectorizer;
use super::code::Code;
use itertools::Itertools;
use rvtti_ffi::ir::{Opcode, Type, Value};
use rvtti_lanes::target::Family;

#[derive(Clone, Copy, PartialEq)]
pub enum Method {
    /// AVX-512's own instructions.
    Native,
    /// AVX2's permutation of 32-bit words, by indices from a table.
    Words,
    /// A shuffle of 16 bytes, by indices from a table.
    Bytes,
    /// For SSE2: lanes move by one place and then by two, where masks from a table say.
    Shifts,
}

#[derive(Clone, Copy)]
pub struct Permuter {
    pub method: Method,
    pub lanes: usize,
    /// The size of a lane.
    size: usize,
    expands: bool,
    counts_bits: bool,
}

impl Vectorizer<'_, '_> {
    /// The target's way with elements of `size` bytes, if it has one that pays.
    pub(super) fn permuter(&self, size: usize, expands: bool) -> Option<Permuter> {
        let is_x86 = self.machine.family == Family::X86;
        let has = |feature| is_x86 && self.context.has_feature(self.function, feature);
        let register = self.machine.isa().register_bytes;
        let is_native = has("avx512vl") && has("avx512bw") && (size >= 4 || has("avx512vbmi2"));
        let (method, lanes) = match size {
            _ if is_native => (Method::Native, (register / size).clamp(4, 32)),
            4 | 8 if register >= 32 => (Method::Words, 32 / size),
            ..=4 if !is_x86 || has("ssse3") => (Method::Bytes, (16 / size).min(8)),
            4 if !expands => (Method::Shifts, 4),
            _ => return None,
        };
        Some(Permuter { method, lanes, size, expands, counts_bits: has("popcnt") })
    }
}

/// The tables of a [`Permuter`]. Each has a row for every set of chosen lanes.
pub struct Tables<'ir> {
    permuter: Permuter,
    moves: Vec<Value<'ir>>,
    counts: Option<Value<'ir>>,
}

impl Permuter {
    /// For each lane of the result, the one that it comes from.
    fn sources(self, chosen: &[usize]) -> Vec<usize> {
        let source = |lane| match self.expands {
            true => chosen.iter().position(|&own| own == lane),
            false => chosen.get(lane).copied(),
        };
        (0..self.lanes).map(|lane| source(lane).unwrap_or(0)).collect()
    }

    /// Indices of parts of `part` bytes.
    fn indices(self, chosen: &[usize], part: usize) -> Vec<u8> {
        let parts = self.size / part;
        let sources = self.sources(chosen).into_iter();
        sources.flat_map(|lane| lane * parts..(lane + 1) * parts).map(|index| index as u8).collect()
    }

    /// The bytes that take the lane `by` places on, once all shorter moves are made.
    fn arrivals(self, chosen: &[usize], by: usize) -> Vec<u8> {
        let mut mask = vec![0; self.lanes * self.size];
        for (goal, &lane) in
            chosen.iter().enumerate().filter(|(goal, lane)| (*lane - goal) & by != 0)
        {
            let place = lane - (lane - goal) % (2 * by);
            mask[place * self.size..][..self.size].fill(0xff);
        }
        mask
    }

    pub fn tables<'ir>(self, code: &Code<'_, 'ir>) -> Tables<'ir> {
        let table = |row: &dyn Fn(&[usize]) -> Vec<u8>| {
            let chosen = |bits: u32| (0..self.lanes).filter(move |lane| bits >> lane & 1 == 1);
            let rows = (0..1 << self.lanes).flat_map(|bits| row(&chosen(bits).collect_vec()));
            code.block.function().module().add_constant(&rows.collect_vec(), 16)
        };
        let moves = match self.method {
            Method::Native => Vec::new(),
            Method::Words => vec![table(&|chosen| self.indices(chosen, 4))],
            Method::Bytes => vec![table(&|chosen| self.indices(chosen, 1))],
            Method::Shifts => [1, 2].map(|by| table(&|chosen| self.arrivals(chosen, by))).into(),
        };
        let needs_counts = !self.counts_bits && self.method != Method::Native;
        let counts = needs_counts.then(|| table(&|chosen| vec![chosen.len() as u8]));
        Tables { permuter: self, moves, counts }
    }
}

fn row<'ir>(
    code: &Code<'_, 'ir>,
    table: Value<'ir>,
    ty: Type<'ir>,
    chosen: Value<'ir>,
) -> Value<'ir> {
    let size = code.block.function().module().alloc_size(ty).expect("a row has a size");
    let address = code.stepped(table, code.widen(code.bits(chosen)), size as i64);
    code.builder().load(ty, address, size as u32)
}

impl<'ir> Tables<'ir> {
    /// How many lanes are chosen.
    pub fn count(&self, code: &Code<'_, 'ir>, chosen: Value<'ir>) -> Value<'ir> {
        match self.counts {
            Some(table) => code.widen(row(code, table, code.types.int(8), chosen)),
            None => code.call("llvm.ctpop", &[code.widen(code.bits(chosen))]),
        }
    }

    /// The moved lanes. The others hold anything.
    pub fn permute(
        &self,
        code: &Code<'_, 'ir>,
        values: Value<'ir>,
        chosen: Value<'ir>,
    ) -> Value<'ir> {
        let (Permuter { method, lanes, size, expands, .. }, builder) =
            (self.permuter, code.builder());
        let (length, vector) =
            ((lanes * size) as u32, |bits, lanes| code.types.int(bits).vector(lanes));
        let view = |value, ty| builder.cast(Opcode::LLVMBitCast, value, ty);
        let moved = match method {
            Method::Native => {
                let name = if expands { "expand" } else { "compress" };
                let args = [values, values.ty().zero(), chosen];
                code.call(&format!("llvm.x86.avx512.mask.{name}"), &args)
            }
            Method::Words => {
                let indices = row(code, self.moves[0], vector(8, 8), chosen);
                let indices = builder.cast(Opcode::LLVMZExt, indices, vector(32, 8));
                code.call("llvm.x86.avx2.permd", &[view(values, vector(32, 8)), indices])
            }
            Method::Bytes => {
                let indices = row(code, self.moves[0], vector(8, length), chosen);
                let args = [view(values, indices.ty()), indices].map(|it| code.pick(it, 0..16));
                let is_x86 = code.family == Family::X86;
                let name = if is_x86 { "x86.ssse3.pshuf.b.128" } else { "aarch64.neon.tbl1" };
                code.pick(code.call(&format!("llvm.{name}"), &args), 0..length)
            }
            Method::Shifts => {
                let ty = vector(8 * size as u32, lanes as u32);
                self.moves.iter().zip(1..).fold(view(values, ty), |values, (&table, by)| {
                    let shifted = code.pick(values, by..by + lanes as u32);
                    let changes = code.binary(Opcode::LLVMXor, values, shifted);
                    let changes =
                        code.binary(Opcode::LLVMAnd, changes, row(code, table, ty, chosen));
                    code.binary(Opcode::LLVMXor, values, changes)
                })
            }
        };
        view(moved, values.ty())
    }
}
