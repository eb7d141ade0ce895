//! The instructions for one register of a pack.

use super::Lowering;
use super::fetch::Place;
use crate::graph::{Fold, Kind};
use crate::pack::{Form, Pack, Source, Terms};
use crate::target::Family;
use crate::{Elem, IntTest, LaneOp, Op, Range, Val};
use itertools::Itertools;

/// The operation for a fold of lanes that hold values in `held`.
pub fn fold_op(fold: Fold, held: Range, width: u32) -> LaneOp {
    // SSE2 has only the unsigned kind for bytes, and only the signed one for words.
    let signed = held.lo < 0 || width > 8 && held.fits(width, true);
    match (fold, signed) {
        (Fold::And, _) => LaneOp::And,
        (Fold::Or, _) => LaneOp::Or,
        (Fold::Xor, _) => LaneOp::Xor,
        (Fold::Min, true) => LaneOp::SMin,
        (Fold::Min, false) => LaneOp::UMin,
        (Fold::Max, true) => LaneOp::SMax,
        (Fold::Max, false) => LaneOp::UMax,
    }
}

impl Lowering<'_> {
    pub fn compute(&mut self, pack: &Pack, positions: &[usize]) -> Option<Val> {
        match &pack.form {
            Form::Sum { terms, constants } => {
                let terms = terms.iter().map(|terms| self.term(terms, positions)).collect_vec();
                let constants = positions.iter().map(|&at| constants.get(at).copied());
                self.sum(&terms, &constants.collect_vec(), pack.width)
            }
            Form::Reduce { fold, lanes } => {
                let lanes = positions.iter().map(|&at| lanes.get(at)).collect_vec();
                self.reduce(*fold, &lanes, pack.width)
            }
            Form::FloatSum(terms) => self.float_sum(terms, positions, pack.width),
            Form::Plain { kind, operands } => {
                let operands = operands.iter().map(|&request| self.sources(request, positions));
                self.plain(kind, operands.collect(), pack.width)
            }
        }
    }

    fn fetch_all(&mut self, operands: &[Vec<Source>], width: u32) -> Option<Vec<Val>> {
        operands.iter().map(|sources| self.fetch(sources, width)).collect()
    }

    fn plain(&mut self, kind: &Kind, mut operands: Vec<Vec<Source>>, width: u32) -> Option<Val> {
        let (elem, held) = (Elem::int(width), self.held_by_all(&operands.concat()));
        let op = match *kind {
            Kind::Wrap { .. } => return self.fetch(&operands[0], width),
            Kind::Mul => return self.product(&operands[0], &operands[1], width),
            Kind::Clamp => return self.clamp(&operands, width),
            Kind::Machine { op, from, to } => {
                let args = self.fetch_all(&operands, from.bits())?;
                return Some(match op {
                    LaneOp::FCmp(_) => self.builder.compare(op, from, &args),
                    _ => self.builder.lanewise(op, from, to, &args),
                });
            }
            Kind::Less | Kind::Equal => {
                let test = match (kind, held.fits(width, true)) {
                    (Kind::Equal, _) => IntTest::Eq,
                    (_, true) => IntTest::Slt,
                    (_, false) => IntTest::Ult,
                };
                let args = self.fetch_all(&operands, width)?;
                return Some(self.builder.compare(LaneOp::ICmp(test), elem, &args));
            }
            Kind::Select => {
                let &[mask, yes, no] = &self.fetch_all(&operands, width)?[..] else { return None };
                let ty = self.builder.ty(yes);
                let args = [self.builder.condition(mask), yes, self.builder.view(no, ty.elem)];
                return Some(self.builder.push(Op::Lane(LaneOp::Select), ty, &args));
            }
            Kind::Fold(fold) => {
                let args = self.fetch_all(&operands, width)?;
                let op = fold_op(fold, held, width);
                return args.into_iter().reduce(|a, b| self.combine(op, a, b));
            }
            Kind::Shl => LaneOp::Shl,
            Kind::Shr => {
                let value = self.held_by_all(&operands[0]);
                if value.lo < 0 && value.fits(width, true) { LaneOp::AShr } else { LaneOp::LShr }
            }
            Kind::Abs => LaneOp::Abs,
            Kind::Div if held.lo < 0 => LaneOp::SDiv,
            Kind::Rem if held.lo < 0 => LaneOp::SRem,
            Kind::Div => LaneOp::UDiv,
            Kind::Rem => LaneOp::URem,
            _ => return None,
        };
        if let (Kind::Div | Kind::Rem, [_, divisors]) = (kind, &mut operands[..]) {
            let usual = *divisors.iter().find(|&&source| source != Source::Any)?;
            divisors
                .iter_mut()
                .filter(|source| **source == Source::Any)
                .for_each(|idle| *idle = usual);
        }
        let args = self.fetch_all(&operands, width)?;
        Some(self.builder.int(op, &args))
    }

    /// A two-operand integer operation; flipping the sign of floats stays a float operation.
    fn combine(&mut self, op: LaneOp, a: Val, b: Val) -> Val {
        let elem = self.builder.ty(a).elem;
        let sign = Some(1 << (elem.bits() - 1));
        let is_sign = self
            .builder
            .program
            .constant(b)
            .is_some_and(|lanes| lanes.iter().all(|&lane| lane == sign));
        if op == LaneOp::Xor && elem.is_float() && is_sign {
            return self.builder.lanewise(LaneOp::FNeg, elem, elem, &[a]);
        }
        self.builder.int(op, &[a, b])
    }

    fn clamp(&mut self, operands: &[Vec<Source>], width: u32) -> Option<Val> {
        let [values, lows, highs] = operands else { return None };
        let (held, result) =
            (self.held_by_all(values), self.held_by_all(lows).union(self.held_by_all(highs)));
        let mut limits = Range::ANY;
        let mut val = if held.union(result).width() <= width {
            self.fetch(values, width)?
        } else {
            let signed =
                result.lo < 0 || result.hi < Range::of_type(width, true).hi && result.hi > 0xff;
            limits = Range::of_type(width, signed);
            self.saturate(values, width, signed)?
        };
        let exceeds = |bounds: &[Source], test: fn(Range, i128) -> bool| {
            values.iter().zip(bounds).any(|(&value, bound)| match (self.held(value), bound) {
                (Some(held), &Source::Const(bound)) => test(limits.intersect(held), bound),
                _ => false,
            })
        };
        let (raises, lowers) =
            (exceeds(lows, |held, lo| held.lo < lo), exceeds(highs, |held, hi| held.hi > hi));
        for (fold, bounds, is_needed) in [(Fold::Max, lows, raises), (Fold::Min, highs, lowers)] {
            if is_needed {
                let bounds = self.fetch(bounds, width)?;
                val = self.builder.int(
                    fold_op(fold, limits.intersect(held).union(result), width),
                    &[val, bounds],
                );
            }
        }
        Some(val)
    }

    /// Signed values of at most 32 bits, saturated to a narrower type.
    fn saturate(&mut self, values: &[Source], width: u32, signed: bool) -> Option<Val> {
        let wide = self.held_by_all(values).width_as(true).max(2 * width);
        let mut lanes = Vec::new();
        for &value in values {
            lanes.push((self.place(value)?, self.held(value).unwrap_or(Range::exactly(0))));
        }
        let is_wide = |lane: &(Place, Range)| match lane.0 {
            Place::Register { val, .. } => {
                self.builder.ty(val).is_vector() && self.builder.ty(val).elem.bits() >= wide
            }
            place => place == Place::Any,
        };
        let direct =
            lanes.iter().all(is_wide).then(|| self.saturated(&lanes, width, signed)).flatten();
        if let Some(narrow) = direct {
            return self.assemble(&narrow, width);
        }
        let limits = Range::of_type(width, signed);
        let mut clamped = Vec::new();
        let register = self.policy.register_bytes * 8 / wide as usize;
        for (sources, lanes) in values.chunks(register).zip(lanes.chunks_mut(register)) {
            let val = self.fetch(sources, wide)?;
            let raised = self.builder.int_with(LaneOp::SMax, val, limits.lo);
            let both = self.builder.int_with(LaneOp::SMin, raised, limits.hi);
            for (lane, (place, _)) in lanes.iter_mut().enumerate() {
                *place = Place::Register { val, lane };
                clamped.push((Place::Register { val: both, lane }, limits));
            }
        }
        let narrow = self.saturated(&lanes, width, signed).unwrap_or(clamped);
        self.assemble(&narrow, width)
    }

    fn float_sum(&mut self, terms: &[Terms; 2], positions: &[usize], width: u32) -> Option<Val> {
        let elem = if width == 32 { Elem::F32 } else { Elem::F64 };
        let mut sides = Vec::new();
        for side in terms {
            let val = self.fetch(&self.sources(side.values, positions), width)?;
            sides.push((
                val,
                positions.iter().map(|&at| side.coefs.get(at).map(|&coef| coef < 0)).collect_vec(),
            ));
        }
        sides.sort_by_key(|(_, negated)| negated.contains(&Some(true)));
        let [(mut a, a_negated), (mut b, b_negated)] = sides.try_into().ok()?;
        let flipped = |lowering: &mut Self, val: Val, negated: &[Option<bool>]| {
            let signs = negated.iter().map(|is| is.map(|is| i128::from(is) << (width - 1)));
            let signs = lowering.builder.constant(elem.as_int(), signs);
            lowering.builder.int(LaneOp::Xor, &[val, signs])
        };
        if a_negated.contains(&Some(true)) {
            a = flipped(self, a, &a_negated);
        }
        let alternates = b_negated
            .iter()
            .enumerate()
            .all(|(lane, is)| is.is_none_or(|is| is == (lane % 2 == 0)));
        let isa = self.builder.target.isa;
        let op = match b_negated.iter().flatten().all_equal_value() {
            Ok(true) => LaneOp::FSub,
            Ok(false) => LaneOp::FAdd,
            _ if alternates
                && isa.family == Family::X86
                && isa.shuffles_bytes
                && self.builder.ty(a).bytes() <= 32 =>
            {
                let args = [a, b].map(|val| self.builder.view(val, elem));
                return Some(self.builder.across(crate::Across::SubAdd, elem, elem, &args));
            }
            _ => {
                b = flipped(self, b, &b_negated);
                LaneOp::FAdd
            }
        };
        Some(self.builder.lanewise(op, elem, elem, &[a, b]))
    }
}
