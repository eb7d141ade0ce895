//! Lookups in constant tables that only clip their index or take its magnitude, as arithmetic.

use super::Lifter;
use itertools::Itertools;
use rvtti_ffi::ir::Value;
use rvtti_lanes::{Elem, Hints, LaneOp, Val};

/// The sizes of the tables that are looked at, in entries.
const FEWEST_ENTRIES: usize = 16;
const MOST_ENTRIES: usize = 8192;

/// What a table gives for an index, once `shift` is added to that.
#[derive(Clone, Copy)]
pub struct Curve {
    shift: i64,
    /// The limits of a clip; none for a magnitude.
    limits: Option<[i64; 2]>,
}

impl Curve {
    /// `None` as soon as the entries of `elem` show that they follow no curve.
    fn through(entries: impl Iterator<Item = u64>, elem: Elem) -> Option<Self> {
        let mut entries = entries.peekable();
        let (first, top) = (*entries.peek()? as i64, elem.truncate(-1) as i64);
        let slopes = entries
            .tuple_windows()
            .map(|(a, b)| elem.truncate(i128::from(b) - i128::from(a)) as i64);
        let pieces = slopes.take(MOST_ENTRIES).dedup_with_count().take(4).collect_vec();
        let total: usize = pieces.iter().map(|piece| piece.0).sum();
        let (flat, rise) = match pieces[..] {
            _ if !(FEWEST_ENTRIES..MOST_ENTRIES).contains(&total) => return None,
            [(fall, slope), (_, 1)] if slope == top && fall as i64 == first => {
                return Some(Self { shift: -first, limits: None });
            }
            [(flat, 0), (rise, 1)] | [(flat, 0), (rise, 1), (_, 0)] => (flat as i64, rise as i64),
            [(rise, 1)] | [(rise, 1), (_, 0)] => (0, rise as i64),
            _ => return None,
        };
        let least = if first + rise > top { first - top - 1 } else { first };
        Some(Self { shift: least - flat, limits: Some([least, least + rise]) })
    }
}

impl<'ir> Lifter<'_, 'ir> {
    /// The number at `offset` in a constant global.
    pub(super) fn constant_at(&self, table: Value<'ir>, offset: u64, elem: Elem) -> Option<u64> {
        let mut bytes = table.constant_bytes(offset, elem.bytes())?;
        if self.module.is_little_endian() {
            bytes.reverse();
        }
        Some(bytes.into_iter().fold(0, |bits, byte| bits << 8 | u64::from(byte)))
    }

    fn curve_of(&mut self, table: Value<'ir>, elem: Elem) -> Option<Curve> {
        if let Some(&known) = self.curves.get(&(table, elem)) {
            return known;
        }
        let size = table.dereferenceable_bytes(self.module);
        let offsets = (0..size / elem.bytes() as u64).map(|at| at * elem.bytes() as u64);
        let entries = offsets.map(|offset| self.constant_at(table, offset, elem).ok_or(()));
        let curve = entries.process_results(|entries| Curve::through(entries, elem)).ok().flatten();
        self.curves.insert((table, elem), curve);
        curve
    }

    /// What `load` reads, if it indexes a table with a curve. An index outside it is undefined.
    pub(super) fn look_up(&mut self, load: Value<'ir>, elem: Elem) -> Option<Val> {
        let size = Some(elem.bytes() as i64)
            .filter(|_| matches!(elem, Elem::I8 | Elem::I16 | Elem::I32))?;
        let (table, None) = super::locate(load.operand(0), self.module) else { return None };
        let Curve { shift, limits } =
            table.is_global_variable().then(|| self.curve_of(table, elem))??;
        let steps = std::iter::successors(Some(load.operand(0)), |&gep| {
            (gep != table).then(|| gep.operand(0))
        });
        let (constants, terms): (Vec<_>, Vec<_>) =
            steps.filter_map(|gep| gep.gep_terms(self.module)).unzip();
        let start = constants
            .into_iter()
            .try_fold(0, i64::checked_add)
            .filter(|start| start % size == 0)?;
        let indices = terms
            .concat()
            .into_iter()
            .map(|(index, scale)| (scale == size).then(|| self.scalar(index))?);
        let indices = indices.collect::<Option<Vec<_>>>()?;
        let (region, hints) = (&mut self.out.region, Hints::default());
        let word = Elem::try_int(self.module.pointer_bits())?;
        indices.iter().all(|&index| region.elem(index) == word).then_some(())?;
        let first = region.constant(word, (start / size).wrapping_add(shift) as u64);
        let index = indices
            .into_iter()
            .fold(first, |sum, index| region.apply(LaneOp::Add, word, &[sum, index], hints));
        let value = match limits {
            None => region.apply(LaneOp::Abs, word, &[index], hints),
            Some(limits) => [LaneOp::SMax, LaneOp::SMin].into_iter().zip(limits).fold(
                index,
                |value, (op, limit)| {
                    let limit = region.constant(word, limit as u64);
                    region.apply(op, word, &[value, limit], hints)
                },
            ),
        };
        Some(if word == elem { value } else { region.apply(LaneOp::Trunc, elem, &[value], hints) })
    }
}
