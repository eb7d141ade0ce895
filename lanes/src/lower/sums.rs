//! Sums of products, by the target's multiply-adds where the factors are narrow enough.

use super::Lowering;
use super::builder::Builder;
use super::fetch::Place;
use crate::graph::Kind;
use crate::pack::{Form, Source, Terms};
use crate::{Across, Elem, LaneOp, Range, Val};
use itertools::Itertools;

/// Values times constants, lane by lane.
#[derive(Clone)]
pub struct Term {
    pub values: Vec<Source>,
    pub coefs: Vec<Option<i128>>,
}

/// Two factors, lane by lane.
pub type Factors = [Vec<Source>; 2];

impl Term {
    pub fn has_coefs(&self, coef: i128) -> bool {
        self.coefs.iter().flatten().all(|&own| own == coef)
    }

    /// The same coefficients with the first one positive, and whether that took a negation.
    fn magnitudes(&self) -> (Vec<Option<i128>>, bool) {
        let is_negated = self.coefs.iter().flatten().next().is_some_and(|&coef| coef < 0);
        (
            self.coefs
                .iter()
                .map(|coef| coef.map(|coef| if is_negated { -coef } else { coef }))
                .collect(),
            is_negated,
        )
    }
}

impl Builder<'_> {
    fn multiply_add(&mut self, args: [Val; 2], width: u32) -> Val {
        let op = if width == 32 { Across::MulAddWords } else { Across::MulAddBytes };
        self.across(op, Elem::int(width / 2), Elem::int(width), &args)
    }
}

impl Lowering<'_> {
    pub fn term(&self, terms: &Terms, positions: &[usize]) -> Term {
        let values = self.sources(terms.values, positions);
        let coefs = positions
            .iter()
            .zip(&values)
            .map(|(&at, &value)| terms.coefs.get(at).copied().filter(|_| value != Source::Any));
        Term { coefs: coefs.collect(), values }
    }

    /// The two operands of values that all come from an operation that `accepts` likes and that
    /// nothing else uses.
    pub fn operands_of(
        &self,
        values: &[Source],
        accepts: impl Fn(&Kind) -> bool,
    ) -> Option<Factors> {
        let pairs = values.iter().map(|&value| match value {
            Source::Packed(id, position) => {
                let pack = &self.packing.packs[id.index()];
                let Form::Plain { kind, operands } = &pack.form else { return None };
                let is_private = self.facts.uses[pack.lead.index()] == 1;
                let operand =
                    |index: usize| self.packing.source(self.graph, operands[index], position);
                (is_private && accepts(kind)).then(|| (operand(0), operand(1)))
            }
            Source::Any | Source::Const(0) => Some((value, value)),
            _ => None,
        });
        let (a, b) = pairs.collect::<Option<(Vec<_>, Vec<_>)>>()?;
        Some([a, b])
    }

    /// A term as two factors, and whether both vary.
    pub fn factors(&self, term: &Term) -> (Factors, bool) {
        let product =
            term.has_coefs(1).then(|| self.operands_of(&term.values, |kind| *kind == Kind::Mul));
        let coefs =
            || term.coefs.iter().map(|coef| coef.map_or(Source::Any, Source::Const)).collect();
        product
            .flatten()
            .map_or_else(|| ([term.values.clone(), coefs()], false), |factors| (factors, true))
    }

    /// The factors in the order in which a multiply-add with results of `width` bits takes them.
    pub fn as_half_width(&self, [a, b]: Factors, width: u32) -> Option<Factors> {
        let (isa, held) = (self.builder.target.isa, [&a, &b].map(|side| self.held_by_all(side)));
        match width {
            _ if a.len() < 2 => None,
            32 if isa.adds_word_products && held.iter().all(|held| held.fits(16, true)) => {
                Some([a, b])
            }
            16 if isa.adds_byte_products && held[0].fits(8, false) && held[1].fits(8, true) => {
                Some([a, b])
            }
            16 if isa.adds_byte_products && held[1].fits(8, false) && held[0].fits(8, true) => {
                Some([b, a])
            }
            _ => None,
        }
    }

    /// The range of the product in each lane.
    pub fn products_held(&self, [a, b]: &Factors) -> Vec<Range> {
        let held = |source| self.held(source).unwrap_or(Range::exactly(0));
        a.iter().zip(b).map(|(&a, &b)| held(a).times(held(b))).collect()
    }

    /// The sums of neighbouring products, `width` bits wide. Bytes must not saturate.
    pub fn multiply_add(&mut self, [a, b]: &Factors, width: u32) -> Option<Val> {
        let args = [self.fetch(a, width / 2)?, self.fetch(b, width / 2)?];
        Some(self.builder.multiply_add(args, width))
    }

    fn pair(&mut self, first: &Factors, second: &Factors, width: u32) -> Option<Val> {
        let args = [
            self.woven(&first[0], &second[0], width / 2)?,
            self.woven(&first[1], &second[1], width / 2)?,
        ];
        Some(self.builder.multiply_add(args, width))
    }

    /// The lanes of `even` and `odd` in turn: gathered at once, or else each side on its own.
    fn woven(&mut self, even: &[Source], odd: &[Source], width: u32) -> Option<Val> {
        let mut ways =
            vec![self.fetch(&even.iter().interleave(odd).copied().collect_vec(), width)?];
        let is_loaded = |side: &[Source]| matches!(side[0], Source::Leaf(_)) && side[0] != side[1];
        if is_loaded(even) && is_loaded(odd) {
            let sides = [self.fetch(even, width)?, self.fetch(odd, width)?];
            let lanes = (0..even.len())
                .flat_map(|lane| sides.map(|val| (Place::Register { val, lane }, Range::ANY)));
            ways.push(self.assemble(&lanes.collect_vec(), width)?);
        }
        Some(self.builder.cheapest(ways))
    }

    pub fn product(&mut self, a: &[Source], b: &[Source], width: u32) -> Option<Val> {
        let args = [self.fetch(a, width)?, self.fetch(b, width)?];
        let mut ways = vec![self.builder.int(LaneOp::Mul, &args)];
        if let Some(factors) =
            self.as_half_width([a.to_vec(), b.to_vec()], width).filter(|_| width == 32)
        {
            let zeros = vec![Source::Const(0); a.len()];
            ways.push(self.pair(&factors, &[zeros.clone(), zeros], width)?);
        }
        Some(self.builder.cheapest(ways))
    }

    pub fn sum(&mut self, terms: &[Term], constants: &[Option<i128>], width: u32) -> Option<Val> {
        let (mut parts, mut rest) = (Vec::new(), terms.to_vec());
        self.take_pairs(&mut rest, &mut parts, width, |_, _, is_product| is_product)?;
        let mut ways = vec![self.plain_sum(&rest, parts.clone(), constants, width)?];
        let gains = |lowering: &Self, term: &Term, _| {
            lowering.own_width(&term.values) < width || !term.has_coefs(1) && !term.has_coefs(-1)
        };
        let before = rest.len();
        self.take_pairs(&mut rest, &mut parts, width, gains)?;
        if rest.len() < before {
            ways.push(self.plain_sum(&rest, parts, constants, width)?);
        }
        Some(self.builder.cheapest(ways))
    }

    /// Moves pairs of the terms that `wanted` picks into multiply-adds.
    fn take_pairs(
        &mut self,
        terms: &mut Vec<Term>,
        parts: &mut Vec<(Val, bool)>,
        width: u32,
        wanted: impl Fn(&Self, &Term, bool) -> bool,
    ) -> Option<()> {
        let mut waiting: Option<(Term, Factors)> = None;
        for term in std::mem::take(terms) {
            let (factors, is_product) = self.factors(&term);
            let Some(second) =
                self.as_half_width(factors, width).filter(|_| wanted(self, &term, is_product))
            else {
                terms.push(term);
                continue;
            };
            let never_saturates = |first: &Factors| {
                let lanes = self.products_held(first).into_iter().zip(self.products_held(&second));
                width == 32 || { lanes }.all(|(a, b)| a.plus(b).fits(16, true))
            };
            match waiting.take() {
                Some((_, first)) if never_saturates(&first) => {
                    parts.push((self.pair(&first, &second, width)?, false))
                }
                earlier => {
                    terms.extend(earlier.map(|earlier| earlier.0));
                    waiting = Some((term, second));
                }
            }
        }
        terms.extend(waiting.map(|last| last.0));
        Some(())
    }

    /// The sum of `terms`, `parts` and `constants`. Terms with the same coefficients share a multiply.
    fn plain_sum(
        &mut self,
        terms: &[Term],
        mut parts: Vec<(Val, bool)>,
        constants: &[Option<i128>],
        width: u32,
    ) -> Option<Val> {
        let elem = Elem::int(width);
        for coefs in terms.iter().map(|term| term.magnitudes().0).unique().collect_vec() {
            let mut alike = Vec::new();
            for term in terms.iter().filter(|term| term.magnitudes().0 == coefs) {
                alike.push((self.fetch(&term.values, width)?, term.magnitudes().1));
            }
            if coefs.iter().flatten().all(|&coef| coef == 1) {
                parts.extend(alike);
                continue;
            }
            let (total, is_negated) = self.signed_total(alike)?;
            let mut ways = vec![self.scaled(total, &coefs)];
            if let Ok(only) = terms.iter().filter(|term| term.magnitudes().0 == coefs).exactly_one()
            {
                let coefs =
                    coefs.iter().map(|coef| coef.map_or(Source::Any, Source::Const)).collect_vec();
                ways.push(self.product(&only.values, &coefs, width)?);
            }
            parts.push((self.builder.cheapest(ways), is_negated));
        }
        if constants.iter().flatten().any(|&constant| constant != 0)
            || parts.iter().all(|part| part.1)
        {
            parts.push((self.builder.constant(elem, constants.iter().copied()), false));
        }
        Some(self.signed_total(parts)?.0)
    }

    /// Adds up values, each negated or not, in a balanced tree. The total may be left negated.
    pub fn signed_total(&mut self, mut parts: Vec<(Val, bool)>) -> Option<(Val, bool)> {
        while parts.len() > 1 {
            let pairs = parts.chunks(2).map(|pair| match *pair {
                [(a, p), (b, q)] if p == q => (self.builder.int(LaneOp::Add, &[a, b]), p),
                [(a, false), (b, _)] | [(b, _), (a, _)] => {
                    (self.builder.int(LaneOp::Sub, &[a, b]), false)
                }
                _ => pair[0],
            });
            parts = pairs.collect();
        }
        parts.pop()
    }

    pub fn scaled(&mut self, val: Val, coefs: &[Option<i128>]) -> Val {
        let (ty, isa) = (self.builder.ty(val), self.builder.target.isa);
        let factors = self.builder.constant(ty.elem.as_int(), coefs.iter().copied());
        let all = |test: &dyn Fn(i128) -> bool| coefs.iter().flatten().all(|&coef| test(coef));
        let mut ways = Vec::new();
        if all(&|coef| coef > 0 && coef.count_ones() == 1 && coef.ilog2() < ty.elem.bits()) {
            let amounts = coefs.iter().map(|coef| coef.map(|coef| coef.ilog2().into()));
            let amounts = self.builder.constant(ty.elem.as_int(), amounts);
            ways.push(self.builder.int(LaneOp::Shl, &[val, amounts]));
        }
        if all(&|coef| coef == 2) {
            ways.push(self.builder.int(LaneOp::Add, &[val, val]));
        }
        if all(&|coef| coef.abs() <= 1)
            && isa.adds_byte_products
            && ty.elem.bits() <= 32
            && (16..=32).contains(&ty.bytes())
        {
            ways.push(self.builder.int(LaneOp::MulSign, &[val, factors]));
        }
        ways.push(self.builder.int(LaneOp::Mul, &[val, factors]));
        self.builder.cheapest(ways)
    }
}
