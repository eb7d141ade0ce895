//! Assembles a register from bytes of other registers.
//!
//! Shuffles are cheap within a block, so the blocks that the result draws on are lined up first.
//! These are then merged pairwise by the target's fixed patterns. Results that take the other
//! halves of the same pairs share those steps, and so a set of gathers becomes a transpose.

use super::builder::Builder;
use crate::{Elem, Val};
use itertools::Itertools;
use smallvec::SmallVec;

/// For each byte, the value and the byte in it that it comes from; `None` if it does not matter.
pub type Picks = [Option<(Val, usize)>];

/// May know a cheaper way to put whole values side by side than a shuffle.
pub type Join<'a> = &'a mut dyn FnMut(&mut Builder, &[Option<Val>]) -> Option<Val>;

/// Each item once, in order. There are too few for a hash table to pay.
fn distinct<T: PartialEq>(items: impl Iterator<Item = T>) -> SmallVec<[T; 8]> {
    let mut found = SmallVec::new();
    for item in items {
        if !found.iter().rev().any(|known| *known == item) {
            found.push(item);
        }
    }
    found
}

fn sources_of(picks: &Picks) -> SmallVec<[Val; 8]> {
    distinct(picks.iter().flatten().map(|pick| pick.0))
}

/// What each unit of `unit` bytes picks, in units; `Err` where the bytes do not move together.
fn in_units(picks: &Picks, unit: usize) -> impl Iterator<Item = Result<Option<(Val, usize)>, ()>> {
    picks.chunks(unit).map(move |bytes| {
        let mut starts = bytes
            .iter()
            .enumerate()
            .filter_map(|(at, pick)| pick.map(|(source, byte)| (source, byte.wrapping_sub(at))));
        let Some((source, start)) = starts.next() else { return Ok(None) };
        let is_whole = start & (unit - 1) == 0 && starts.all(|other| other == (source, start));
        if is_whole { Ok(Some((source, start >> unit.ilog2()))) } else { Err(()) }
    })
}

impl Builder<'_> {
    fn size(&self, val: Val) -> usize {
        self.ty(val).bytes()
    }

    /// The widest unit, up to eight bytes, in which `picks` move.
    fn unit_of(&self, picks: &Picks) -> usize {
        let smallest = picks.iter().flatten().map(|pick| self.size(pick.0)).min().unwrap_or(1);
        let fits = |&unit: &usize| {
            unit <= smallest.min(picks.len()) && in_units(picks, unit).all(|pick| pick.is_ok())
        };
        [8, 4, 2].into_iter().find(fits).unwrap_or(1)
    }

    /// One shuffle of at most two sources.
    pub fn permute(&mut self, picks: &Picks) -> Val {
        let mut sources = sources_of(picks);
        // The last operand is the one that can be a scalar, a constant or in memory.
        sources.sort_by_key(|&source| {
            let inst = &self.program[self.uncast(source)];
            (
                inst.args.is_empty(),
                std::cmp::Reverse(inst.ty.bytes()),
                matches!(inst.op, crate::Op::Load { .. }),
            )
        });
        let unit = self.unit_of(picks);
        let own = self.ty(self.uncast(sources[0])).elem;
        let is_piece =
            sources.iter().any(|&source| self.size(source) == unit) || picks.len() == unit;
        let keeps_type = own.bytes() == unit || own.bytes() < unit && !is_piece;
        let elem = if keeps_type { own } else { Elem::int(8 * unit as u32) };
        let first_lanes = self.size(sources[0]) / elem.bytes();
        let mask = in_units(picks, elem.bytes()).map(|pick| {
            let pick = pick.expect("a narrower unit moves together too");
            pick.map(|(source, lane)| lane + if source == sources[0] { 0 } else { first_lanes })
        });
        self.shuffle(elem, &sources, mask.collect())
    }

    /// A value with these bytes, of which at least one matters. Their number is a power of two.
    pub fn gather(&mut self, picks: &Picks, join: Join) -> Val {
        let (sources, block) = (sources_of(picks), self.target.isa.block_bytes);
        let mut ways = Vec::new();
        if sources.len() <= 2 {
            let direct = self.permute(picks);
            if self.uncast(direct) == self.uncast(sources[0])
                || picks.len() <= block && sources.len() == 1
            {
                return direct;
            }
            ways.push(direct);
        }
        if picks.len() > block {
            let (low, high) = picks.split_at(picks.len() / 2);
            if low == high {
                let half = self.gather(low, join);
                ways.push(self.permute(
                    &(0..picks.len()).map(|at| Some((half, at % low.len()))).collect_vec(),
                ));
            }
        }
        let lined_up = self.line_up(picks, join);
        ways.push(self.merge(lined_up));
        if picks.len() > block && sources.iter().all(|&source| self.size(source) <= 8) {
            let halves = picks
                .chunks(picks.len() / 2)
                .map(|half| half.iter().any(Option::is_some).then(|| self.gather(half, join)));
            let halves = halves.collect_vec();
            let size = picks.len() / 2;
            ways.push(
                self.permute(
                    &(0..picks.len())
                        .map(|at| halves[at / size].map(|half| (half, at % size)))
                        .collect_vec(),
                ),
            );
        }
        self.cheapest(ways)
    }

    /// The same picks, from sources that have each byte in the block where it is wanted.
    fn line_up(&mut self, picks: &Picks, join: Join) -> Vec<Option<(Val, usize)>> {
        let block = self.target.isa.block_bytes;
        let mut wanted = picks
            .chunks(block)
            .map(|bytes| distinct(bytes.iter().flatten().map(|&(source, at)| (source, at / block))))
            .collect_vec();
        let mut lined_up = picks.to_vec();
        let blocks = wanted.len();
        // A source that serves every block from the same block needs no move.
        let stays = |source: Val, wanted: &[SmallVec<[(Val, usize); 8]>]| {
            (0..blocks).all(|at| wanted[at].contains(&(source, at)))
        };
        for source in sources_of(picks) {
            if stays(source, &wanted) && self.size(source) <= picks.len().max(block) {
                wanted
                    .iter_mut()
                    .enumerate()
                    .for_each(|(at, list)| list.retain(|part| *part != (source, at)));
            }
        }
        for row in 0..wanted.iter().map(SmallVec::len).max().unwrap_or(0) {
            let parts = wanted.iter().map(|list| list.get(row).copied()).collect_vec();
            let whole = parts.iter().map(|part| part.map(|part| part.0)).collect_vec();
            let is_whole = parts.iter().flatten().all(|part| self.size(part.0) <= block);
            let joined = (is_whole && blocks > 1).then(|| join(self, &whole)).flatten();
            let joined = joined.unwrap_or_else(|| self.join_blocks(&parts));
            for (at, pick) in lined_up.iter_mut().enumerate() {
                if let Some((_, byte)) = picks[at]
                    .filter(|&(source, byte)| parts[at / block] == Some((source, byte / block)))
                {
                    *pick = Some((joined, at / block * block + byte % block));
                }
            }
        }
        lined_up
    }

    /// The given blocks of values, side by side.
    fn join_blocks(&mut self, parts: &[Option<(Val, usize)>]) -> Val {
        let block = self.target.isa.block_bytes;
        let mut picks = Vec::new();
        for part in parts {
            let part = part.map(|(source, index)| (self.padded(source, block), index * block));
            picks.extend((0..block).map(|at| part.map(|(source, start)| (source, start + at))));
        }
        self.merge_in_place(picks)
    }

    fn padded(&mut self, val: Val, size: usize) -> Val {
        let own = self.size(val);
        if own >= size {
            val
        } else {
            self.permute(&(0..size).map(|at| (at < own).then_some((val, at))).collect_vec())
        }
    }

    /// Merges two sources at a time, each byte going to its final place.
    fn merge_in_place(&mut self, mut picks: Vec<Option<(Val, usize)>>) -> Val {
        while let [a, b, _, ..] = sources_of(&picks)[..] {
            let step = picks
                .iter()
                .map(|pick| pick.filter(|pick| pick.0 == a || pick.0 == b))
                .collect_vec();
            self.take_step(&mut picks, &step);
        }
        self.permute(&picks)
    }

    /// Makes the shuffle `step`, and points to its result all picks that it holds.
    fn take_step(&mut self, picks: &mut Picks, step: &Picks) {
        let merged = self.permute(step);
        if 2 * picks.iter().filter(|pick| pick.is_some() && step.contains(pick)).count()
            <= step.iter().flatten().count()
        {
            self.half_used.insert(merged);
        }
        for (at, pick) in picks.iter_mut().enumerate().filter(|(_, pick)| pick.is_some()) {
            let found = if step.get(at) == Some(pick) {
                Some(at)
            } else {
                step.iter().position(|held| held == pick)
            };
            *pick = found.map(|byte| (merged, byte)).or(*pick);
        }
    }

    fn merge(&mut self, mut picks: Vec<Option<(Val, usize)>>) -> Val {
        let unit = self.unit_of(&picks);
        let sources = sources_of(&picks);
        if sources.iter().filter(|&&source| self.size(source) == unit).count() + 1 >= sources.len()
        {
            return self.merge_in_place(picks);
        }
        let mut sources = sources;
        while sources.len() > 2 {
            for (&a, &b) in sources.iter().tuples() {
                let step = self.fixed_pattern(&picks, a, b).unwrap_or_else(|| {
                    picks
                        .iter()
                        .map(|pick| pick.filter(|pick| pick.0 == a || pick.0 == b))
                        .collect()
                });
                self.take_step(&mut picks, &step);
            }
            sources = sources_of(&picks);
        }
        let mut ways = vec![self.permute(&picks)];
        if let [a, b] = sources[..]
            && let Some(step) = self.fixed_pattern(&picks, a, b)
        {
            self.take_step(&mut picks, &step);
            ways.push(self.permute(&picks));
        }
        self.cheapest(ways)
    }

    /// A one-instruction shuffle of `a` and `b` that holds all that `picks` want of them.
    fn fixed_pattern(&self, picks: &Picks, a: Val, b: Val) -> Option<Vec<Option<(Val, usize)>>> {
        let block = self.target.isa.block_bytes;
        let wanted =
            picks.iter().map(|pick| pick.filter(|pick| pick.0 == a || pick.0 == b)).collect_vec();
        let size = picks.len().max(self.size(a)).max(self.size(b));
        let size = if size < block { 2 * size } else { size };
        let mut needed = [vec![false; size], vec![false; size]];
        wanted
            .iter()
            .flatten()
            .for_each(|&(source, at)| needed[usize::from(source == b)][at] = true);
        let count = needed.iter().flatten().filter(|&&is| is).count();
        // A pattern gives, for each unit of a block, the operand and the unit in its block.
        let attempt = |unit: usize, pattern: &dyn Fn(usize, usize) -> (usize, usize)| {
            // Every block follows the pattern of the first.
            let first = (0..block).map(|at| {
                let (operand, index) = pattern(at >> unit.ilog2(), block >> unit.ilog2());
                (operand, index * unit + (at & (unit - 1)))
            });
            let first: SmallVec<[_; 16]> = first.collect();
            let starts = (0..size).step_by(block);
            let picks = starts
                .flat_map(|start| first.iter().map(move |&(operand, byte)| (operand, start + byte)))
                .take(size);
            let held =
                picks.clone().filter(|&(operand, byte)| needed[operand].get(byte) == Some(&true));
            (held.count() == count).then(|| {
                let picks = picks.map(|(operand, byte)| ([a, b][operand], byte));
                picks
                    .map(|(source, byte)| (byte < self.size(source)).then_some((source, byte)))
                    .collect()
            })
        };
        let finest = self.unit_of(&wanted);
        let units = [1, 2, 4, 8].into_iter().filter(|&unit| unit >= finest);
        let interleaved = units.cartesian_product([0, 1]).find_map(|(unit, half)| {
            attempt(unit, &|lane, lanes| (lane % 2, half * lanes / 2 + lane / 2))
        });
        let unzipped = || {
            let unit =
                if self.target.isa.family == crate::target::Family::X86 { 4 } else { finest };
            [0, 1].into_iter().find_map(|odd| {
                attempt(unit, &|lane, lanes| (2 * lane / lanes, 2 * lane % lanes + odd))
            })
        };
        let blended = || {
            let is_disjoint = (0..size).all(|at| !(needed[0][at] && needed[1][at]));
            let pick = |at: usize| {
                [0, 1]
                    .into_iter()
                    .find(|&operand| needed[operand][at])
                    .map(|operand| ([a, b][operand], at))
            };
            is_disjoint.then(|| (0..size).map(pick).collect())
        };
        interleaved.or_else(unzipped).or_else(blended)
    }
}
