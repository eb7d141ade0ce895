//! Reductions. Terms are combined in the narrowest lanes that hold their total, and widened by
//! adding neighbours; only the last register is reduced across its lanes.

use super::Lowering;
use super::fetch::Place;
use super::operations::fold_op;
use super::sums::Term;
use crate::graph::{Fold, Kind};
use crate::pack::{Form, Source, Terms};
use crate::{Across, Elem, LaneOp, Op, Range, Val};
use itertools::Itertools;

/// A register whose lanes count towards the result, and what they hold.
#[derive(Clone, Copy)]
struct Partial {
    val: Val,
    held: Range,
}

/// One lane of a reduction pack.
type Reduction = (Vec<Terms>, i128);

/// A reduction before its last step: a vector and a scalar that remain to be combined.
struct Unfinished {
    vector: Option<Val>,
    scalar: Option<Val>,
    op: LaneOp,
}

/// The value that leaves others as they are.
fn identity(op: LaneOp, width: u32) -> i128 {
    match op {
        LaneOp::And | LaneOp::UMin => -1,
        LaneOp::SMin => Range::of_type(width, true).hi,
        LaneOp::SMax => Range::of_type(width, true).lo,
        _ => 0,
    }
}

impl Lowering<'_> {
    pub fn reduce(
        &mut self,
        fold: Option<Fold>,
        lanes: &[Option<&Reduction>],
        width: u32,
    ) -> Option<Val> {
        let op = self.reducing_op(fold, lanes.iter().flatten().copied(), width);
        let mut unfinished = Vec::new();
        for lane in lanes {
            unfinished.push(match lane {
                Some(reduction) => Some(self.unfinished(op, reduction, width)?),
                None => None,
            });
        }
        let elem = Elem::int(width);
        if let [Some(only)] = &unfinished[..] {
            let reduced = only
                .vector
                .map(|vector| self.builder.across(Across::Reduce(op), elem, elem, &[vector]));
            return self.combined(op, reduced.into_iter().chain(only.scalar).collect());
        }
        // Each result gets one block; the lanes of the blocks are then combined as columns.
        let block =
            self.builder.target.isa.block_bytes.min(self.policy.register_bytes) / elem.bytes();
        let blocks = unfinished
            .iter()
            .map(|lane| lane.as_ref().and_then(|lane| self.as_vector(lane, elem, block)))
            .collect_vec();
        let mut columns = Vec::new();
        for lane in 0..block {
            let places = blocks.iter().map(|val| {
                (val.map_or(Place::Any, |val| Place::Register { val, lane }), Range::ANY)
            });
            columns.push(self.assemble(&places.collect_vec(), width)?);
        }
        self.combined(op, columns)
    }

    /// The next value of a loop's accumulator: a whole register whose lanes reduce to `source`.
    pub fn accumulate(&mut self, source: Source, width: u32) -> Option<Val> {
        let Source::Packed(id, position) = source else { return None };
        let pack = &self.packing.packs[id.index()];
        let (Form::Reduce { fold, lanes }, true) = (&pack.form, pack.width == width) else {
            return None;
        };
        let op = self.reducing_op(*fold, [&lanes[position]].into_iter(), width);
        let (carried, rest): (Vec<_>, Vec<_>) = lanes[position]
            .0
            .iter()
            .cloned()
            .partition(|terms| self.accumulator_in(terms).is_some());
        let elem = Elem::int(width);
        let ty = elem.times(self.policy.register_bytes / elem.bytes());
        let unfinished = self.unfinished(op, &(rest, lanes[position].1), width)?;
        let mut total = self.as_vector(&unfinished, elem, ty.lanes)?;
        // An accumulator's own last value comes last, which keeps the loop's chain short.
        for terms in carried.iter().sorted_by_key(|terms| terms.coefs[0] == 1) {
            let mut old = self.builder.push(Op::Input(self.accumulator_in(terms)?), ty, &[]);
            if terms.coefs[0] != 1 {
                old = self.scaled(old, &vec![Some(terms.coefs[0]); ty.lanes]);
            }
            total = self.builder.int(op, &[old, total]);
        }
        Some(total)
    }

    /// The number of the input, if `terms` is just an accumulator.
    fn accumulator_in(&self, terms: &Terms) -> Option<usize> {
        let mut source = self.all_sources(terms.values).into_iter().exactly_one().ok()?;
        if let Source::Packed(id, position) = source
            && let Form::Plain { kind: Kind::Wrap { .. }, operands } =
                &self.packing.packs[id.index()].form
        {
            source = self.packing.source(self.graph, operands[0], position);
        }
        let node =
            self.accumulators.iter().find(|accumulator| source == Source::Leaf(accumulator.0))?.0;
        if let Kind::Input { index, .. } = self.graph[node].kind { Some(index) } else { None }
    }

    fn reducing_op<'r>(
        &self,
        fold: Option<Fold>,
        lanes: impl Iterator<Item = &'r Reduction>,
        width: u32,
    ) -> LaneOp {
        let sources = || {
            lanes
                .flat_map(|lane| &lane.0)
                .flat_map(|terms| self.all_sources(terms.values))
                .collect_vec()
        };
        fold.map_or(LaneOp::Add, |fold| fold_op(fold, self.held_by_all(&sources()), width))
    }

    fn combined(&mut self, op: LaneOp, mut vals: Vec<Val>) -> Option<Val> {
        while vals.len() > 1 {
            vals = vals
                .chunks(2)
                .map(|pair| if pair.len() == 2 { self.builder.int(op, pair) } else { pair[0] })
                .collect();
        }
        vals.pop()
    }

    fn as_vector(&mut self, unfinished: &Unfinished, elem: Elem, lanes: usize) -> Option<Val> {
        let parts = unfinished.vector.into_iter().chain(unfinished.scalar).collect_vec();
        let parts = parts.into_iter().map(|val| {
            let val = self.builder.view(val, elem);
            self.with_lanes(unfinished.op, val, lanes)
        });
        let parts = parts.collect();
        self.combined(unfinished.op, parts)
    }

    /// A vector of `lanes` lanes that reduces to the same.
    fn with_lanes(&mut self, op: LaneOp, mut val: Val, lanes: usize) -> Val {
        while self.builder.ty(val).lanes > lanes {
            let half = self.builder.ty(val).lanes / 2;
            let halves = [0, half].map(|start| self.builder.slice(val, start, half));
            val = self.builder.int(op, &halves);
        }
        let ty = self.builder.ty(val);
        let filler = self.builder.splat(ty.elem.times(lanes), identity(op, ty.elem.bits()));
        let mask =
            (0..lanes).map(|lane| Some(if lane < ty.lanes { lane } else { ty.lanes + lane }));
        self.builder.shuffle(ty.elem, &[val, filler], mask.collect())
    }

    fn unfinished(
        &mut self,
        op: LaneOp,
        (groups, constant): &Reduction,
        width: u32,
    ) -> Option<Unfinished> {
        let (mut partials, mut scalars) = (Vec::new(), Vec::new());
        for group in groups {
            let mut term = self.term(group, &(0..group.coefs.len()).collect_vec());
            if term.values.len() == 1 {
                scalars.push(term);
                continue;
            }
            // A total is the same with more zeros, and a minimum with a value twice.
            let (filler, coef) = match op {
                LaneOp::Add | LaneOp::Xor => (Source::Const(0), term.coefs[0]),
                _ => (term.values[0], Some(1)),
            };
            let whole = term.values.len() / 16 * 16;
            let length = whole
                + if whole < term.values.len() {
                    (term.values.len() - whole).next_power_of_two().max(4)
                } else {
                    0
                };
            term.values.resize(length, filler);
            term.coefs.resize(length, coef);
            self.partials(op, &term, width, &mut partials)?;
        }
        let scalar = match op {
            _ if scalars.is_empty() && *constant == 0 => None,
            LaneOp::Add => Some(self.sum(&scalars, &[Some(*constant)], width)?),
            _ => {
                let vals = scalars
                    .iter()
                    .map(|term| self.fetch(&term.values, width))
                    .collect::<Option<_>>()?;
                self.combined(op, vals)
            }
        };
        Some(Unfinished { vector: self.widened_total(op, partials, width), scalar, op })
    }

    /// Splits `length` lanes into registers of lanes of `width` bits, the last ones smaller.
    fn pieces(&self, length: usize, width: u32) -> Vec<std::ops::Range<usize>> {
        let (mut pieces, mut start) = (Vec::new(), 0);
        while start < length {
            let count = (self.policy.register_bytes * 8 / width as usize)
                .min(1 << (length - start).ilog2());
            pieces.push(start..start + count);
            start += count;
        }
        pieces
    }

    /// Adds to `partials` registers whose lanes reduce to the same as those of `term`.
    fn partials(
        &mut self,
        op: LaneOp,
        term: &Term,
        width: u32,
        partials: &mut Vec<Partial>,
    ) -> Option<()> {
        let isa = self.builder.target.isa;
        let is_byte_distance = |kind: &Kind| {
            *kind
                == Kind::Machine {
                    op: LaneOp::Distance { signed: false },
                    from: Elem::I8,
                    to: Elem::I8,
                }
        };
        let (factors, is_product) = self.factors(term);
        let is_plain = !is_product && term.has_coefs(1);
        let distances = self.operands_of(&term.values, is_byte_distance);
        let products = self.products_held(&factors);
        let sums_of = |count: usize| {
            let sums = products
                .chunks(count)
                .map(|lanes| lanes.iter().copied().fold(Range::exactly(0), Range::plus));
            sums.fold(Range::exactly(0), Range::union)
        };
        let part = |sides: &[Vec<Source>; 2], piece: &std::ops::Range<usize>| {
            sides.each_ref().map(|side| side[piece.clone()].to_vec())
        };
        let dots = [false, true]
            .into_iter()
            .find(|&signed| factors.iter().all(|side| self.held_by_all(side).fits(8, signed)));
        let paired = [16, 32]
            .into_iter()
            .filter(|&pairs| pairs <= width && (pairs == 32 || sums_of(2).fits(16, true)));
        let paired =
            { paired }.find_map(|pairs| Some((pairs, self.as_half_width(factors.clone(), pairs)?)));
        let length = term.values.len();
        match (op, distances, dots, paired) {
            (LaneOp::Add, Some(sides), ..)
                if is_plain
                    && isa.adds_word_products
                    && width >= 16
                    && length.is_multiple_of(8) =>
            {
                for piece in self.pieces(length, 8) {
                    let [a, b] = part(&sides, &piece);
                    let args = [self.fetch(&a, 8)?, self.fetch(&b, 8)?];
                    partials.push(self.sum_distances(args, width));
                }
            }
            (LaneOp::Add, _, Some(signed), _)
                if isa.dots_bytes && width >= 32 && length.is_multiple_of(8) =>
            {
                for piece in self.pieces(length, 8) {
                    let [a, b] = part(&factors, &piece);
                    let args = [self.fetch(&a, 8)?, self.fetch(&b, 8)?];
                    let val = self.builder.across(
                        Across::DotBytes { signed },
                        Elem::I8,
                        Elem::I32,
                        &args,
                    );
                    partials.push(Partial { val, held: sums_of(4) });
                }
            }
            (LaneOp::Add, _, _, Some((pairs, factors))) if !is_plain => {
                for piece in self.pieces(length, pairs / 2) {
                    partials.push(Partial {
                        val: self.multiply_add(&part(&factors, &piece), pairs)?,
                        held: sums_of(2),
                    });
                }
            }
            _ => {
                let held = self.held_by_all(&term.values);
                let own = self.own_width(&term.values).max(held.width()).min(width);
                let own = if term.has_coefs(1) { own } else { width };
                for piece in self.pieces(length, own) {
                    let piece = Term {
                        values: term.values[piece.clone()].to_vec(),
                        coefs: term.coefs[piece].to_vec(),
                    };
                    let val = self.sum(
                        std::slice::from_ref(&piece),
                        &vec![Some(0); piece.values.len()],
                        own,
                    )?;
                    partials.push(Partial {
                        val,
                        held: if term.has_coefs(1) { held } else { Range::ANY },
                    });
                }
            }
        }
        Some(())
    }

    fn sum_distances(&mut self, args: [Val; 2], width: u32) -> Partial {
        let sums = self.builder.across(Across::SumDistances, Elem::I8, Elem::I64, &args);
        Partial { val: self.builder.view(sums, Elem::int(width)), held: Range::new(0, 8 * 255) }
    }

    /// Combines partials from the narrowest up, into one vector of lanes of `width` bits.
    fn widened_total(&mut self, op: LaneOp, mut partials: Vec<Partial>, width: u32) -> Option<Val> {
        for own in [8, 16, 32].into_iter().filter(|&own| own < width) {
            let level = partials
                .extract_if(.., |partial| self.builder.ty(partial.val).elem.bits() == own)
                .collect_vec();
            let mut totals: Vec<(Vec<Val>, Range)> = Vec::new();
            let own_op = match op {
                LaneOp::SMin | LaneOp::UMin | LaneOp::SMax | LaneOp::UMax => {
                    let held = level
                        .iter()
                        .map(|partial| partial.held)
                        .fold(Range::exactly(0), Range::union);
                    fold_op(
                        if matches!(op, LaneOp::SMin | LaneOp::UMin) {
                            Fold::Min
                        } else {
                            Fold::Max
                        },
                        held,
                        own,
                    )
                }
                _ => op,
            };
            let all_held =
                level.iter().map(|partial| partial.held).fold(Range::exactly(0), Range::union);
            for Partial { val, held } in level {
                let joined = |total: Range| {
                    if op == LaneOp::Add { total.plus(held) } else { all_held.bit_hull() }
                };
                match totals.last_mut() {
                    Some((vals, total))
                        if joined(*total).fits(own, own > 8 || all_held.lo < 0)
                            && self.builder.ty(vals[0]).lanes == self.builder.ty(val).lanes =>
                    {
                        vals.push(val);
                        *total = joined(*total);
                    }
                    _ => totals.push((vec![val], held)),
                }
            }
            for (vals, held) in totals {
                let val = self.combined(own_op, vals)?;
                partials.push(self.widened(op, Partial { val, held }, width));
            }
        }
        let lanes = partials.iter().map(|partial| self.builder.ty(partial.val).lanes).max()?;
        let vals = partials.iter().map(|partial| {
            let val = self.builder.view(partial.val, Elem::int(width));
            self.with_lanes(op, val, lanes)
        });
        let vals = vals.collect();
        self.combined(op, vals)
    }

    /// A partial with wider lanes that reduces to the same.
    fn widened(&mut self, op: LaneOp, Partial { val, held }: Partial, width: u32) -> Partial {
        let (ty, isa) = (self.builder.ty(val), self.builder.target.isa);
        let (own, on_x86) = (ty.elem.bits(), op == LaneOp::Add && isa.adds_word_products);
        if on_x86 && own == 8 && held.lo >= 0 && ty.lanes >= 8 {
            let zero = self.builder.splat(ty, 0);
            return self.sum_distances([val, zero], width);
        }
        let doubled = if op == LaneOp::Add { held.plus(held) } else { held.bit_hull() };
        if on_x86 && own == 16 && held.fits(16, true) && ty.lanes >= 2 {
            let ones = self.builder.splat(ty, 1);
            return Partial {
                val: self.builder.across(Across::MulAddWords, Elem::I16, Elem::I32, &[val, ones]),
                held: doubled,
            };
        }
        if 2 * ty.bytes() <= self.policy.register_bytes {
            return Partial { val: self.builder.resize(val, 2 * own, held.lo < 0), held };
        }
        let halves = [0, 1].map(|side| {
            let lane = |at: usize| {
                if isa.adds_word_products { side * ty.lanes / 2 + at } else { 2 * at + side }
            };
            let half = self.builder.shuffle(
                ty.elem,
                &[val],
                (0..ty.lanes / 2).map(|at| Some(lane(at))).collect(),
            );
            self.builder.resize(half, 2 * own, held.lo < 0)
        });
        Partial { val: self.builder.int(op, &halves), held: doubled }
    }
}
