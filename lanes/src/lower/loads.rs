//! Chooses the loads that bring bytes of memory into a register. A load reads more than the source
//! only where the memory is known to be there. Where it is not, the load takes a mask or a gate.

use super::Lowering;
use super::builder::Builder;
use super::estimate::STALL;
use super::fetch::Byte;
use crate::graph::{Kind, Node, StreamId};
use crate::pack::{Conditions, RiskyRun};
use crate::{Elem, LaneOp, Op, Ty, Val};
use itertools::Itertools;
use rustc_hash::FxHashSet;
use std::ops::Range;

/// The price of loading bytes that the source does not.
const STRAY_BYTES: f32 = 1.2;

/// The size of the loads that bytes are picked from.
#[derive(Clone, Copy, PartialEq)]
enum Windows {
    /// As small as they can be.
    Tight,
    /// Up to a block of what the source reads, counted from its start, so that other registers can
    /// share them.
    Runs,
    /// The same across gaps.
    Blocks,
    /// Whole registers.
    Registers,
}

/// Smaller pieces are cheaper to pick from a larger load that others share than to load alone.
const LEAST_TIGHT: usize = 4;

impl<'a> Lowering<'a> {
    /// An input, or a pointer that is loaded.
    pub fn leaf(&mut self, node: Node) -> Option<Val> {
        match self.graph[node].kind {
            Kind::Input { index, elem } => {
                Some(self.builder.push(Op::Input(index), elem.times(1), &[]))
            }
            Kind::Load { stream, offset, elem, .. } => self.load(stream, offset, elem.times(1)),
            _ => None,
        }
    }

    pub fn offset(&mut self, base: Val, index: Node) -> Option<Val> {
        if self.graph.as_const(index) == Some(0) {
            return Some(base);
        }
        let bytes =
            self.fetch(&[self.packing.source_of(self.graph, index)], self.graph.pointer_bits)?;
        Some(self.builder.push(Op::Offset, self.builder.ty(base), &[base, bytes]))
    }

    pub fn address(&mut self, stream: StreamId, offset: i64) -> Option<Val> {
        let [base, index] = self.body.addresses[stream.index()];
        let base = self.leaf(base)?;
        let start = self.offset(base, index)?;
        self.builder.keep(start);
        Some(self.builder.displaced(start, offset))
    }

    pub fn load(&mut self, stream: StreamId, offset: i64, ty: Ty) -> Option<Val> {
        let mut args = vec![self.address(stream, offset)?];
        if let Some(RiskyRun { loads: run, conditions }) =
            self.risky_run(stream, offset..offset + ty.bytes() as i64)
        {
            let first =
                run.iter().position(|risk| (risk.offset, risk.elem) == (offset, ty.elem))?;
            (first + ty.lanes <= run.len()).then_some(())?;
            match *conditions {
                Conditions::Gate((request, at)) => {
                    args.push(self.gate(self.packing.source(self.graph, request, at))?)
                }
                Conditions::Mask(request) if ty.is_vector() => {
                    let lanes = self.sources(request, &(first..first + ty.lanes).collect_vec());
                    let mask = self.fetch(&lanes, ty.elem.bits())?;
                    args.push(self.builder.condition(mask));
                }
                Conditions::Mask(_) => {
                    let lanes = (1 << run.len().ilog2())
                        .min(self.builder.target.isa.block_bytes / ty.bytes());
                    let start = first.min(run.len() - lanes);
                    let whole = self.load(stream, run[start].offset, ty.elem.times(lanes))?;
                    return Some(self.builder.slice(whole, first - start, 1));
                }
            }
        }
        let load =
            self.builder.push(Op::Load { align: self.memory.alignment(stream, offset) }, ty, &args);
        // A wide load waits for all recent stores that it spans, as those to a neighbouring block.
        if self.touched.insert(load, (stream, offset)).is_none() {
            let (cost, end) = (&mut self.builder.costs[load.index()], offset + ty.bytes() as i64);
            if self.recent.iter().any(|span| span.stalls(stream, offset, end)) {
                (cost.slots, cost.latency) = (cost.slots + STALL, cost.latency + STALL);
            } else if self.memory.read_around(stream, offset).end < end {
                cost.slots += STRAY_BYTES;
            }
        }
        Some(load)
    }

    /// A run of risky loads with any of these bytes.
    fn risky_run(&self, stream: StreamId, bytes: Range<i64>) -> Option<&'a RiskyRun> {
        self.packing.seeds.risks.iter().find(|RiskyRun { loads: run, .. }| {
            run[0].stream == stream
                && run[0].offset < bytes.end
                && bytes.start < run[run.len() - 1].end()
        })
    }

    /// What one load can read around a byte that the source reads.
    fn readable(&mut self, stream: StreamId, offset: i64) -> Range<i64> {
        if let Some(RiskyRun { loads: run, .. }) = self.risky_run(stream, offset..offset + 1) {
            return run[0].offset..run[run.len() - 1].end();
        }
        let span = self.memory.readable(self.graph, stream, offset);
        if span.is_empty() { offset..offset + 1 } else { span }
    }

    /// A value with these bytes, which form lanes of `lane` bytes.
    pub fn gather_bytes(&mut self, bytes: &[Byte], lane: usize) -> Option<Val> {
        // AVX-512 would make all ones anew for each shuffle, and wait for the register's last value.
        let (ones, isa) = (Byte::Const(0xff), self.builder.target.isa);
        let only_ones =
            bytes.iter().filter(|byte| matches!(byte, Byte::Const(_))).all_equal_value()
                == Ok(&ones);
        if only_ones
            && isa.permutes_from < usize::MAX
            && bytes.iter().any(|byte| matches!(byte, Byte::Memory { .. } | Byte::Register(..)))
        {
            let rest =
                bytes.iter().map(|&byte| if byte == ones { Byte::Any } else { byte }).collect_vec();
            let rest = self.gather_bytes(&rest, lane)?;
            let mask = self
                .builder
                .constant(Elem::I8, bytes.iter().map(|&byte| Some(-i128::from(byte == ones))));
            return Some(self.builder.lanewise(LaneOp::Or, Elem::I8, Elem::I8, &[rest, mask]));
        }
        let reads = bytes.iter().any(|byte| matches!(byte, Byte::Memory { .. }));
        let is_wide = bytes.len() > self.builder.target.isa.block_bytes;
        let mut tried = Vec::new();
        let mut ways = Vec::new();
        let is_piecemeal = bytes
            .chunk_by(|a, b| match (*a, *b) {
                (Byte::Memory { stream, offset, elem }, _) => {
                    *b == Byte::Memory { stream, offset: offset + 1, elem }
                }
                _ => false,
            })
            .any(|run| matches!(run[0], Byte::Memory { .. }) && run.len() < LEAST_TIGHT);
        let is_one_value = || {
            let read: FxHashSet<_> =
                bytes.iter().filter(|byte| matches!(byte, Byte::Memory { .. })).collect();
            read.len() <= lane.max(8)
        };
        let styles = [
            (Windows::Registers, reads && is_wide),
            (Windows::Runs, true),
            (Windows::Blocks, reads),
            (Windows::Tight, reads && (!is_piecemeal || is_one_value())),
        ];
        for (style, _) in styles.into_iter().filter(|style| style.1) {
            let picks = self.picks(bytes, lane, style)?;
            if tried.contains(&picks) {
                continue;
            }
            let (memory, graph, touched) = (self.memory, self.graph, &mut self.touched);
            // Neighbouring loads side by side are one load.
            let mut join = |builder: &mut Builder, parts: &[Option<Val>]| {
                let (first, block) = (parts[0]?, builder.target.isa.block_bytes as i64);
                let (&(stream, offset), load) =
                    (touched.get(&first)?, builder.program[first].clone());
                let follows = parts.iter().zip(0..).all(|(part, at)| {
                    part.is_some_and(|part| {
                        touched.get(&part) == Some(&(stream, offset + at * block))
                    })
                });
                let size = parts.len() * block as usize;
                (follows
                    && load.args.len() == 1
                    && memory.readable(graph, stream, offset).end >= offset + size as i64)
                    .then(|| {
                        let joined = builder.push(
                            load.op,
                            load.ty.elem.times(size / load.ty.elem.bytes()),
                            &load.args,
                        );
                        touched.insert(joined, (stream, offset));
                        joined
                    })
            };
            let gathered = self.builder.gather(&picks, &mut join);
            if matches!(self.builder.program[self.builder.uncast(gathered)].op, Op::Load { .. }) {
                return Some(gathered);
            }
            ways.push(gathered);
            tried.push(picks);
        }
        Some(self.builder.cheapest(ways))
    }

    /// The bytes as parts of values: loads for those in memory, and one vector for the constants.
    fn picks(
        &mut self,
        bytes: &[Byte],
        lane: usize,
        style: Windows,
    ) -> Option<Vec<Option<(Val, usize)>>> {
        let isa = self.builder.target.isa;
        let mut picks = bytes
            .iter()
            .map(|byte| match *byte {
                Byte::Register(val, at) => Some((val, at)),
                _ => None,
            })
            .collect_vec();
        let part = if style == Windows::Registers {
            bytes.len()
        } else {
            isa.block_bytes.min(bytes.len())
        };
        for (bytes, picks) in bytes.chunks(part).zip(picks.chunks_mut(part)) {
            let wanted = bytes.iter().enumerate().filter_map(|(at, byte)| match *byte {
                Byte::Memory { stream, offset, elem } => Some((stream, offset, at, elem)),
                _ => None,
            });
            let wanted = wanted.sorted_unstable().collect_vec();
            let mut rest = &wanted[..];
            while let Some(&(stream, first, at, elem)) = rest.first() {
                let offsets = rest
                    .iter()
                    .take_while(|byte| byte.0 == stream)
                    .map(|byte| byte.1)
                    .collect_vec();
                // One element is in place in some window, but a transpose needs windows that others share.
                let in_place = (style != Windows::Runs || offsets.len() > elem.bytes())
                    && rest[..offsets.len()]
                        .iter()
                        .all(|byte| byte.1 - first == byte.2 as i64 - at as i64);
                let most = if style == Windows::Registers { bytes.len() } else { isa.block_bytes };
                let window = self.window(
                    stream,
                    &offsets,
                    most as i64,
                    style,
                    in_place.then_some((at, bytes.len())),
                );
                let size = (window.end - window.start) as usize;
                let ty = if size >= elem.bytes() {
                    elem.times(size / elem.bytes())
                } else {
                    Elem::I8.times(size)
                };
                let load = self.load(stream, window.start, ty)?;
                let (inside, later) =
                    rest.split_at(offsets.partition_point(|&offset| offset < window.end));
                inside.iter().for_each(|byte| {
                    picks[byte.2] = Some((load, (byte.1 - window.start) as usize))
                });
                if style == Windows::Runs
                    && 2 * inside.iter().map(|byte| byte.1).dedup().count() <= size
                {
                    self.builder.half_used.insert(load);
                }
                rest = later;
            }
        }
        let constants = bytes
            .iter()
            .map(|byte| if let Byte::Const(value) = byte { *value } else { 0 })
            .collect_vec();
        if bytes.iter().any(|byte| matches!(byte, Byte::Const(_))) {
            let big_endian = self.builder.big_endian;
            let lanes = constants.chunks(lane).map(|bytes| {
                let add = |value: i128, &byte: &u8| value << 8 | i128::from(byte);
                Some(if big_endian {
                    bytes.iter().fold(0, add)
                } else {
                    bytes.iter().rev().fold(0, add)
                })
            });
            let constant = self.builder.constant(Elem::int(8 * lane as u32), lanes);
            let zeros = constants.iter().all(|&byte| byte == 0);
            place_constants(bytes, &mut picks, constant, zeros.then_some(lane), isa.block_bytes);
        }
        Some(picks)
    }

    /// A span of at most `most` bytes with the first of `offsets`, and as many more as may be.
    /// `in_place` has the first one's position and the size of the result, if none needs to move.
    fn window(
        &mut self,
        stream: StreamId,
        offsets: &[i64],
        most: i64,
        style: Windows,
        in_place: Option<(usize, usize)>,
    ) -> Range<i64> {
        let (first, readable) = (offsets[0], self.readable(stream, offsets[0]));
        let is_risky = self.risky_run(stream, first..first + 1).is_some();
        let shares_runs = style == Windows::Runs && !self.memory.has_risks(self.graph, stream);
        let span = if shares_runs { self.memory.read_around(stream, first) } else { readable };
        let fits = |start: i64, size: i64| {
            (span.start <= start && start + size <= span.end).then_some(start..start + size)
        };
        let last = *offsets
            .iter()
            .take_while(|&&offset| offset < (first + most).min(span.end))
            .last()
            .unwrap_or(&first);
        let tight = (last + 1 - first).unsigned_abs().next_power_of_two() as i64;
        let size = most.min(1 << (span.end - span.start).ilog2());
        // A short load with a mask costs no less than a long one.
        let tight = if is_risky { size } else { tight };
        let origin = span.start.max(self.memory.first_offset(stream)).min(first);
        let on_grid = fits(first - (first - origin) % size, size)
            .filter(|window| last < window.end || offsets[offsets.len() - 1] > last);
        let placed = in_place.and_then(|(at, size)| fits(first - at as i64, size as i64));
        let shared = placed
            .or(on_grid)
            .or_else(|| fits(first, tight))
            .or_else(|| fits(span.end - tight, tight));
        (shared.filter(|_| style != Windows::Tight || is_risky))
            .or_else(|| fits(first, tight))
            .unwrap_or_else(|| first..first + (1 << (span.end - first).min(tight).ilog2()))
    }
}

/// Points the constant bytes to `constant`. If all are zero, any of its bytes will do, and each
/// takes the one that lets an interleave extend the lanes of `zero_lane` bytes.
fn place_constants(
    bytes: &[Byte],
    picks: &mut [Option<(Val, usize)>],
    constant: Val,
    zero_lane: Option<usize>,
    block: usize,
) {
    let in_place = picks.iter().enumerate().all(|(at, pick)| pick.is_none_or(|pick| pick.1 == at));
    for at in (0..bytes.len()).filter(|&at| matches!(bytes[at], Byte::Const(_))) {
        let half =
            zero_lane.filter(|&lane| !in_place && at % lane >= lane / 2).map(|lane| lane / 2);
        let beside = half.and_then(|half| picks[at - half].filter(|pick| pick.0 != constant));
        let byte = beside
            .map(|pick| at / block * block + pick.1 % block)
            .filter(|&byte| byte < bytes.len());
        picks[at] = Some((constant, byte.unwrap_or(at)));
    }
}

impl Builder<'_> {
    pub fn displaced(&mut self, pointer: Val, offset: i64) -> Val {
        let ty = self.ty(pointer);
        let bytes = self.splat(ty.elem.as_int().times(1), offset.into());
        if offset == 0 { pointer } else { self.push(Op::Offset, ty, &[pointer, bytes]) }
    }
}
