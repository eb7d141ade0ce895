//! Brings lanes into one register at one width, wherever and however wide they are.

use super::Lowering;
use crate::graph::{Kind, StreamId};
use crate::pack::Source;
use crate::{Across, Elem, Range, Val};
use itertools::Itertools;

/// Where the bits of one lane are.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Place {
    Any,
    Const(i128),
    Memory { stream: StreamId, offset: i64, elem: Elem },
    Register { val: Val, lane: usize },
}

/// Where one byte is.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Byte {
    Any,
    Const(u8),
    Memory { stream: StreamId, offset: i64, elem: Elem },
    Register(Val, usize),
}

impl Lowering<'_> {
    /// What is known of the integer that a source holds.
    pub fn held(&self, source: Source) -> Option<Range> {
        match source {
            Source::Any => None,
            Source::Const(value) => Some(Range::exactly(value)),
            Source::Leaf(node) => Some(self.graph.range(node)),
            Source::Packed(pack, position) => Some(self.packing.packs[pack.index()].held[position]),
        }
    }

    pub fn held_by_all(&self, sources: &[Source]) -> Range {
        sources
            .iter()
            .filter_map(|&source| self.held(source))
            .reduce(Range::union)
            .unwrap_or(Range::exactly(0))
    }

    /// The width at which the widest of the sources is there without further work.
    pub fn own_width(&self, sources: &[Source]) -> u32 {
        let widths = sources.iter().filter_map(|&source| match source {
            Source::Leaf(node) => Some(self.facts[node].born),
            Source::Packed(pack, _) => Some(self.packing.packs[pack.index()].width),
            _ => None,
        });
        widths.max().unwrap_or(8)
    }

    pub fn place(&mut self, source: Source) -> Option<Place> {
        Some(match source {
            Source::Any => Place::Any,
            Source::Const(value) => Place::Const(value),
            Source::Packed(pack, position) => {
                let (val, lane) = self.register_with(pack, position)?;
                Place::Register { val, lane }
            }
            Source::Leaf(node) => match self.graph[node].kind {
                Kind::Load { stream, offset, elem, .. } if !elem.is_pointer() => {
                    Place::Memory { stream, offset, elem }
                }
                _ => Place::Register { val: self.leaf(node)?, lane: 0 },
            },
        })
    }

    /// One condition as a bit.
    pub fn gate(&mut self, condition: Source) -> Option<Val> {
        let (val, lane) = match self.place(condition)? {
            Place::Register { val, lane } if matches!(condition, Source::Packed(..)) => (val, lane),
            _ => (self.fetch(&[condition], 8)?, 0),
        };
        let bits = self.builder.condition(val);
        Some(self.builder.slice(bits, lane, 1))
    }

    fn width_of(&self, place: Place) -> Option<u32> {
        match place {
            Place::Memory { elem, .. } => Some(elem.bits()),
            Place::Register { val, .. } => Some(self.builder.ty(val).elem.bits()),
            _ => None,
        }
    }

    /// The low `width` bits of each source. Their number is a power of two.
    pub fn fetch(&mut self, sources: &[Source], width: u32) -> Option<Val> {
        let key = (sources.to_vec(), width);
        if let Some(&val) = self.fetched.get(&key) {
            return Some(val);
        }
        let mut lanes = Vec::new();
        for &source in sources {
            let held = self.held(source).unwrap_or(Range::exactly(0));
            let place = match self.place(source)? {
                Place::Register { val, .. } if !self.builder.ty(val).is_vector() => {
                    Place::Register { val: self.builder.resize(val, width, held.lo < 0), lane: 0 }
                }
                place => place,
            };
            lanes.push((place, held));
        }
        let val = self.assemble(&lanes, width)?;
        self.fetched.insert(key, val);
        Some(val)
    }

    /// The low `width` bits of lanes that hold values of the given ranges.
    pub fn assemble(&mut self, lanes: &[(Place, Range)], width: u32) -> Option<Val> {
        let elem = Elem::int(width);
        if lanes.iter().all(|lane| matches!(lane.0, Place::Any | Place::Const(_))) {
            let values = lanes
                .iter()
                .map(|lane| if let Place::Const(value) = lane.0 { Some(value) } else { None });
            return Some(self.builder.constant(elem, values));
        }
        if let &[(place, held)] = lanes {
            let own = match place {
                Place::Memory { stream, offset, elem } => {
                    self.load(stream, offset, elem.times(1))?
                }
                Place::Register { val, lane } => self.builder.slice(val, lane, 1),
                _ => unreachable!("constants are done"),
            };
            return Some(self.builder.resize(own, width, held.lo < 0));
        }
        let narrow = lanes
            .iter()
            .filter(|lane| self.width_of(lane.0).is_some_and(|own| own < width))
            .collect_vec();
        let mut ways = Vec::new();
        if narrow.iter().all(|lane| lane.1.lo >= 0) {
            if let Some(narrowed) = self.narrowed_exactly(lanes, width) {
                ways.push(self.by_bytes(&narrowed, width)?);
            }
            ways.push(self.by_bytes(lanes, width)?);
        }
        if !narrow.is_empty() {
            let extended = self.extended(lanes, width)?;
            ways.insert(0, self.by_bytes(&extended, width)?);
        }
        let best = self.builder.cheapest(ways);
        let own = self.builder.ty(self.builder.uncast(best)).elem;
        Some(self.builder.view(best, if own.bits() == width { own } else { elem }))
    }

    /// The same lanes, with those narrower than `width` gathered and extended.
    fn extended(&mut self, lanes: &[(Place, Range)], width: u32) -> Option<Vec<(Place, Range)>> {
        let mut lanes = lanes.to_vec();
        while let Some(own) =
            lanes.iter().filter_map(|lane| self.width_of(lane.0)).find(|&own| own < width)
        {
            let is_narrow =
                lanes.iter().map(|lane| self.width_of(lane.0) == Some(own)).collect_vec();
            let signed =
                lanes.iter().zip(&is_narrow).any(|(lane, &is_narrow)| is_narrow && lane.1.lo < 0);
            let joins = |at: usize, lane: &(Place, Range)| {
                is_narrow[at] && (!signed || lane.1.lo < 0 || lane.1.fits(own, true))
            };
            let part = lanes
                .iter()
                .enumerate()
                .map(|(at, lane)| if joins(at, lane) { *lane } else { (Place::Any, lane.1) });
            let gathered = self.assemble(&part.collect_vec(), own)?;
            let val = self.builder.resize(gathered, width, signed);
            for (at, lane) in lanes.iter_mut().enumerate().filter(|(at, lane)| joins(*at, lane)) {
                lane.0 = Place::Register { val, lane: at };
            }
        }
        Some(lanes)
    }

    /// The same lanes, narrowed to `width` by saturation, if that changes none of them.
    fn narrowed_exactly(
        &mut self,
        lanes: &[(Place, Range)],
        width: u32,
    ) -> Option<Vec<(Place, Range)>> {
        let held = lanes.iter().map(|lane| lane.1).reduce(Range::union)?;
        let is_worth_it = self.builder.target.isa.adds_word_products && held.width() <= width;
        let any_wider = lanes.iter().any(|lane| self.width_of(lane.0) > Some(width));
        (is_worth_it && any_wider).then(|| self.saturated(lanes, width, held.fits(width, true)))?
    }

    /// The same lanes, with those wider than `width` saturated to it. They must be in vector
    /// registers, and hold signed values.
    pub fn saturated(
        &mut self,
        lanes: &[(Place, Range)],
        width: u32,
        signed: bool,
    ) -> Option<Vec<(Place, Range)>> {
        let isa = self.builder.target.isa;
        let mut lanes = lanes.to_vec();
        while let Some(own) =
            lanes.iter().filter_map(|lane| self.width_of(lane.0)).max().filter(|&own| own > width)
        {
            let signed = signed || own / 2 > width;
            let wide =
                lanes.iter().filter(|lane| self.width_of(lane.0) == Some(own)).map(
                    |lane| match lane.0 {
                        Place::Register { val, .. } if lane.1.fits(own, true) => Some(val),
                        _ => None,
                    },
                );
            let registers = wide.collect::<Option<Vec<_>>>()?.into_iter().unique().collect_vec();
            if own > 32 || own == 32 && !signed && !isa.blends {
                return None;
            }
            let (from, to, block) =
                (Elem::int(own), Elem::int(own / 2), isa.block_bytes * 8 / own as usize);
            for pair in registers.chunks(2) {
                let count = pair.iter().map(|&val| self.builder.ty(val).lanes).max()?.max(block);
                let mut args =
                    [pair[0], pair[pair.len() - 1]].map(|val| self.builder.slice(val, 0, count));
                // The halves of a lone register make a result that needs no shuffle across blocks.
                let is_halved = pair.len() == 1 && count == 2 * block;
                if is_halved {
                    args = [0, block].map(|start| self.builder.slice(pair[0], start, block));
                }
                let narrow = self.builder.across(Across::Narrow { signed }, from, to, &args);
                for (place, held) in &mut lanes {
                    if let Place::Register { val, lane } = *place
                        && let Some(side) = pair.iter().position(|&source| source == val)
                    {
                        let moved = lane / block * 2 * block + side * block + lane % block;
                        *place = Place::Register {
                            val: narrow,
                            lane: if is_halved { lane } else { moved },
                        };
                        let limits = Range::of_type(own / 2, signed);
                        *held = Range::new(
                            held.lo.clamp(limits.lo, limits.hi),
                            held.hi.clamp(limits.lo, limits.hi),
                        );
                    }
                }
            }
        }
        Some(lanes)
    }

    /// Gathers the low bytes of each lane, and fills up with zeros.
    fn by_bytes(&mut self, lanes: &[(Place, Range)], width: u32) -> Option<Val> {
        let (size, big_endian) = (width as usize / 8, self.builder.big_endian);
        let mut bytes = Vec::with_capacity(size * lanes.len());
        for &(place, _) in lanes {
            let own = self.width_of(place).unwrap_or(width) as usize / 8;
            for at in 0..size {
                let significance = if big_endian { size - 1 - at } else { at };
                let within =
                    if big_endian { own.wrapping_sub(1 + significance) } else { significance };
                bytes.push(match place {
                    Place::Any => Byte::Any,
                    Place::Const(value) => Byte::Const((value >> (8 * significance)) as u8),
                    _ if significance >= own => Byte::Const(0),
                    Place::Memory { stream, offset, elem } => {
                        Byte::Memory { stream, offset: offset + within as i64, elem }
                    }
                    Place::Register { val, lane } => {
                        Byte::Register(self.builder.uncast(val), lane * own + within)
                    }
                });
            }
        }
        self.gather_bytes(&bytes, size)
    }
}
