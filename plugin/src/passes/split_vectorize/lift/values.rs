//! The values of instructions, constants and inputs.

use super::super::operations::{may_lose_its_sign, operation_of, ty_of};
use super::{Input, Lanes, Lifter};
use itertools::Itertools;
use rvtti_ffi::ir::{FastMath, Module, Opcode, Value};
use rvtti_lanes::{Elem, Hints, IntTest, LaneOp, Range, Ty, Val};
use smallvec::{SmallVec, smallvec};

/// How many levels of arithmetic ahead of the region are looked through, so that addresses and
/// weights that were computed there still show how they relate.
pub(super) const LOOK_BACK: u32 = 5;

/// Wider vectors were written by hand or made by a vectorizer, and are left alone.
const WIDEST_LOADED_VECTOR: usize = 8;

/// The longest chain of address computations that is followed to its base.
const DEEPEST_ADDRESS: usize = 8;

/// The base of a pointer, and its offset if that is constant.
pub fn locate<'ir>(mut pointer: Value<'ir>, module: Module<'ir>) -> (Value<'ir>, Option<i64>) {
    let mut offset = Some(0i64);
    for _ in 0..DEEPEST_ADDRESS {
        let Some((constant, terms)) = pointer.gep_terms(module) else { break };
        offset = offset.filter(|_| terms.is_empty()).map(|offset| offset.wrapping_add(constant));
        pointer = pointer.operand(0);
    }
    (pointer, offset)
}

pub(super) fn is_linear(value: Value) -> bool {
    use Opcode::*;
    let is_scalar = value.ty().as_vector().is_none();
    is_scalar
        && match value.opcode() {
            Some(LLVMAdd | LLVMSub | LLVMMul | LLVMSExt | LLVMZExt | LLVMGetElementPtr) => true,
            Some(LLVMShl) => value.operand(1).is_constant(),
            _ => value.is_disjoint(),
        }
}

/// Whether `value` goes into an address, through at most `depth` steps of arithmetic.
fn feeds_address(value: Value, depth: u32) -> bool {
    value.users().take(4).any(|user| {
        user.opcode() == Some(Opcode::LLVMGetElementPtr)
            || depth > 0 && is_linear(user) && feeds_address(user, depth - 1)
    })
}

impl<'ir> Lifter<'_, 'ir> {
    pub(super) fn ty(&self, value: Value<'ir>) -> Option<Ty> {
        ty_of(value.ty(), self.module).filter(|ty| !ty.is_vector() || !ty.elem.is_pointer())
    }

    pub(super) fn scalar(&mut self, value: Value<'ir>) -> Option<Val> {
        self.lanes(value).filter(|lanes| lanes.len() == 1).map(|lanes| lanes[0])
    }

    pub(super) fn lanes(&mut self, value: Value<'ir>) -> Option<Lanes> {
        self.look_back(value, LOOK_BACK)
    }

    fn look_back(&mut self, value: Value<'ir>, depth: u32) -> Option<Lanes> {
        if let Some(lanes) = self.values.get(&value) {
            return Some(lanes.clone());
        }
        let ty = self.ty(value)?;
        let opens = |lifter: &mut Self| {
            depth > 0
                && is_linear(value)
                && value.operands().all(|operand| lifter.look_back(operand, depth - 1).is_some())
        };
        let lanes = if let Some(&(_, bits)) = self.fixed.iter().find(|fixed| fixed.0 == value) {
            smallvec![self.fix(value, ty, bits)?]
        } else if value.is_constant() && !ty.elem.is_pointer() {
            let lanes = (0..ty.lanes).map(|lane| {
                if ty.is_vector() { value.constant_lane(lane as u32) } else { Some(value) }
            });
            let bits = lanes.map(|lane| {
                lane.and_then(|lane| {
                    lane.as_int().or(lane.float_bits()).or(lane.is_undefined().then_some(0))
                })
            });
            bits.map(|bits| Some(self.out.region.constant(ty.elem, bits?)))
                .collect::<Option<_>>()?
        } else if value.is_constant() && value.gep_terms(self.module).is_some() || opens(self) {
            self.evaluate(value)?
        } else {
            self.input(value, ty, &[value])
        };
        self.values.insert(value, lanes.clone());
        Some(lanes)
    }

    /// A constant for `value`, on the assumption that it has these bits.
    fn fix(&mut self, value: Value<'ir>, ty: Ty, bits: u64) -> Option<Val> {
        let input = self.input(value, ty, &[])[0];
        let region = &mut self.out.region;
        let constant = region.constant(ty.elem, bits);
        let is_equal =
            region.apply(LaneOp::ICmp(IntTest::Eq), Elem::I1, &[input, constant], Hints::default());
        region.assume(is_equal).map(|()| constant)
    }

    /// Makes `value` an input. It is always one of `sources`, if there are any.
    pub(super) fn input(&mut self, value: Value<'ir>, ty: Ty, sources: &[Value<'ir>]) -> Lanes {
        let integers = sources.iter().filter(|source| source.ty().int_bits().is_some());
        let bounds = match super::remainders::carried_bounds(value, self.module) {
            Some(bounds) => vec![bounds],
            None => integers.map(|source| source.signed_bounds(self.module)).collect(),
        };
        let bounds = bounds.into_iter().flat_map(|bounds| <[_; 2]>::from(bounds.into_inner()));
        let range = bounds
            .minmax()
            .into_option()
            .map_or(Range::ANY, |(lo, hi)| Range::new(lo.into(), hi.into()));
        let lanes = (0..ty.lanes).map(|lane| {
            self.out.inputs.push(Input { value, lane: ty.is_vector().then_some(lane) });
            self.out.region.input(ty.elem, range)
        });
        let lanes: Lanes = lanes.collect();
        if ty.elem.is_pointer() {
            self.bases.insert(lanes[0], value);
            self.out.region.declare_readable(lanes[0], value.dereferenceable_bytes(self.module));
        }
        lanes
    }

    /// Runs an instruction other than a `phi` or a terminator; `None` if it cannot be followed.
    pub(super) fn run(&mut self, instruction: Value<'ir>) -> Option<()> {
        match instruction.opcode()? {
            Opcode::LLVMStore => self.store(instruction)?,
            Opcode::LLVMCall if self.ty(instruction).is_none() => {
                self.call_for_effect(instruction)?
            }
            _ => {
                let lanes = self.evaluate(instruction)?;
                self.values.insert(instruction, lanes);
            }
        }
        self.passed(instruction)
    }

    fn evaluate(&mut self, value: Value<'ir>) -> Option<Lanes> {
        let ty = self.ty(value)?;
        match value.opcode() {
            None | Some(Opcode::LLVMGetElementPtr) => Some(smallvec![self.address(value)?]),
            Some(Opcode::LLVMLoad) if !ty.is_vector() || ty.bytes() <= WIDEST_LOADED_VECTOR => {
                self.load(value, ty)
            }
            Some(Opcode::LLVMFreeze) => {
                self.out.speculates = true;
                self.out.loads_ahead = true;
                // What `nsw` promised of the operand does not hold for the frozen value.
                let (lanes, region) = (self.lanes(value.operand(0))?, &mut self.out.region);
                let forget = |lane| region.bitcast(lane, ty.elem);
                Some(if ty.elem.is_pointer() {
                    lanes
                } else {
                    lanes.into_iter().map(forget).collect()
                })
            }
            Some(Opcode::LLVMBitCast) if self.ty(value.operand(0))?.lanes == ty.lanes => {
                let lanes = self.lanes(value.operand(0))?;
                Some(lanes.into_iter().map(|lane| self.out.region.bitcast(lane, ty.elem)).collect())
            }
            Some(Opcode::LLVMExtractElement) if self.is_small_or_built(value.operand(0)) => {
                Some(smallvec![
                    *self.lanes(value.operand(0))?.get(value.operand(1).as_int()? as usize)?
                ])
            }
            Some(Opcode::LLVMInsertElement) if self.is_small_or_built(value.operand(0)) => {
                let mut lanes = self.lanes(value.operand(0))?;
                *lanes.get_mut(value.operand(2).as_int()? as usize)? =
                    self.scalar(value.operand(1))?;
                Some(lanes)
            }
            _ if ty.is_vector() => None,
            _ => Some(smallvec![self.arithmetic(value, ty.elem)?]),
        }
    }

    /// Whether a vector is only a container: a struct passed by value, or one that is being built.
    pub(super) fn is_small_or_built(&self, vector: Value<'ir>) -> bool {
        let is_small = self
            .ty(vector)
            .is_some_and(|ty| ty.bytes() <= WIDEST_LOADED_VECTOR && ty.elem != Elem::I1);
        is_small || vector.is_constant() || self.sites.contains_key(&vector)
    }

    fn arithmetic(&mut self, instruction: Value<'ir>, elem: Elem) -> Option<Val> {
        if let Some((sum, modulus)) = super::remainders::running_remainder(instruction, self.module)
        {
            let args = [self.scalar(sum)?, self.out.region.constant(elem, modulus)];
            return Some(self.out.region.apply(LaneOp::URem, elem, &args, Hints::default()));
        }
        let (op, operands) = operation_of(instruction)?;
        let args = operands
            .iter()
            .map(|&operand| self.scalar(operand))
            .collect::<Option<SmallVec<[Val; 3]>>>()?;
        if let Some(flags) = instruction.fast_math().filter(|_| op != LaneOp::Select) {
            self.out.fast_math = self.out.fast_math.intersect(flags);
        }
        let region = &mut self.out.region;
        if !self.estimates_quotients
            && let Some(result) = region.divide_as_floats(op, &args)
        {
            self.out.fast_math = FastMath::NONE;
            self.out.speculates |= self.when.is_some();
            return Some(result);
        }
        match op {
            LaneOp::Select => {
                let is_compared = |side: Value<'ir>| {
                    operands[0].opcode() == Some(Opcode::LLVMFCmp)
                        && operands[0].operands().any(|own| own == side)
                };
                let is_unsafe = operands[1..]
                    .iter()
                    .any(|&side| is_compared(side) && may_lose_its_sign(side, self.family));
                return (!is_unsafe).then(|| self.select(args[0], args[1], args[2]))?;
            }
            // Whether a division traps must not come to depend on a branch that is gone.
            LaneOp::UDiv | LaneOp::SDiv | LaneOp::URem | LaneOp::SRem
                if self.when.is_some()
                    && region.known(args[1]).is_none_or(|by| by == 0 || by == -1)
                    || region.known(args[1]) == Some(0) =>
            {
                return None;
            }
            // A result out of range is poison, so a conversion to 32 bits serves narrower ones.
            LaneOp::FPToSI | LaneOp::FPToUI if elem.bits() < 32 => {
                let wide = region.apply(LaneOp::FPToSI, Elem::I32, &args, Hints::default());
                return Some(region.apply(LaneOp::Trunc, elem, &[wide], Hints::default()));
            }
            _ if region.elem(args[0]) == Elem::I1 && !takes_bits(op) => return None,
            _ => {}
        }
        let hints = Hints {
            no_signed_wrap: instruction.has_nsw() || instruction.is_disjoint(),
            is_index: op == LaneOp::SExt && feeds_address(instruction, 3),
        };
        Some(region.apply(op, elem, &args, hints))
    }

    pub(super) fn select(&mut self, condition: Val, yes: Val, no: Val) -> Option<Val> {
        let (region, elem) = (&self.out.region, self.out.region.elem(yes));
        match region.known(condition) {
            _ if yes == no => Some(yes),
            Some(truth) => Some(if truth == 0 { no } else { yes }),
            None if elem.is_pointer() => self.out.region.are_equal(yes, no).then_some(yes),
            None => {
                self.out.speculates = true;
                Some(self.out.region.apply(
                    LaneOp::Select,
                    elem,
                    &[condition, yes, no],
                    Hints::default(),
                ))
            }
        }
    }

    fn address(&mut self, gep: Value<'ir>) -> Option<Val> {
        let (constant, terms) = gep.gep_terms(self.module)?;
        let base = self.scalar(gep.operand(0))?;
        let (mut pointer, word) = (base, self.out.region.elem(base).as_int());
        for (index, scale) in terms {
            let mut index = self.scalar(index)?;
            let region = &mut self.out.region;
            if region.elem(index) != word {
                let op = if region.elem(index) < word { LaneOp::SExt } else { LaneOp::Trunc };
                index =
                    region.apply(op, word, &[index], Hints { is_index: true, ..Hints::default() });
            }
            if scale != 1 {
                let scale = region.constant(word, scale as u64);
                index = region.apply(LaneOp::Mul, word, &[index, scale], Hints::default());
            }
            pointer = region.offset(pointer, index);
        }
        Some(self.displaced(pointer, constant))
    }

    pub(super) fn displaced(&mut self, pointer: Val, bytes: i64) -> Val {
        let region = &mut self.out.region;
        if bytes == 0 {
            return pointer;
        }
        let bytes = region.constant(region.elem(pointer).as_int(), bytes as u64);
        region.offset(pointer, bytes)
    }
}

/// Whether an operation is followed when its operands are single bits.
fn takes_bits(op: LaneOp) -> bool {
    use LaneOp::*;
    matches!(op, And | Or | Xor | ZExt | SExt | SIToFP | UIToFP)
}
