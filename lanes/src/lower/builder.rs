//! Builds vector instructions: shares equal ones, folds the free ones and knows their prices.
//!
//! Alternatives are built side by side and compared by what they add to the instructions that are
//! kept already. What is never kept is dropped when the program is put in order.

use crate::target::{Cost, Operand, Query, Target};
use crate::{Across, Elem, Inst, IntTest, LaneOp, Op, Program, Ty, Val};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Builder<'a> {
    pub target: Target<'a>,
    pub program: Program,
    pub costs: Vec<Cost>,
    /// The scalar instruction that new ones stand for.
    pub origin: Val,
    pub big_endian: bool,
    shared: FxHashMap<Inst, Val>,
    kept: Vec<bool>,
    /// Instructions of which only a part is wanted, so that others are likely to share them.
    pub half_used: FxHashSet<Val>,
}

/// The price of an instruction of `program`.
pub fn price(target: Target, program: &Program, inst: &Inst) -> Cost {
    let ty_of = |arg: Option<&Val>| arg.map_or(inst.ty, |&arg| program[arg].ty);
    let operand = inst.args.last().map_or(Operand::Varying, |&last| {
        let last = &program[uncast(program, last)];
        match &last.op {
            Op::Const(lanes) if lanes.iter().flatten().all_equal() => Operand::UniformConstant,
            Op::Const(_) => Operand::Constant,
            Op::Load { .. } => Operand::Loaded,
            Op::Shuffle(mask) if mask.iter().flatten().all_equal() => Operand::Uniform,
            _ => Operand::Varying,
        }
    });
    // The sign of a mask is what a blend looks at anyway.
    if inst.op == Op::Lane(LaneOp::ICmp(IntTest::Slt)) && inst.ty.is_vector() {
        let is_zero = |lanes: &[Option<u64>]| lanes.iter().flatten().all(|&bits| bits == 0);
        if program.constant(inst.args[1]).is_some_and(is_zero) {
            return Cost { slots: 0.5, latency: 1.0 };
        }
    }
    target.price(Query {
        op: &inst.op,
        ty: inst.ty,
        first: ty_of(inst.args.first()),
        last: ty_of(inst.args.last()),
        operand,
    })
}

fn uncast(program: &Program, val: Val) -> Val {
    if program[val].op == Op::Bitcast { program[val].args[0] } else { val }
}

impl<'a> Builder<'a> {
    pub fn new(target: Target<'a>, big_endian: bool) -> Self {
        let (program, costs, shared, kept, half_used) = Default::default();
        Self { target, program, costs, origin: Val::at(0), big_endian, shared, kept, half_used }
    }

    pub fn ty(&self, val: Val) -> Ty {
        self.program[val].ty
    }

    pub fn uncast(&self, val: Val) -> Val {
        uncast(&self.program, val)
    }

    pub fn push(&mut self, op: Op, ty: Ty, args: &[Val]) -> Val {
        let inst = Inst { op, ty, args: args.into() };
        if let Some(&val) = self.shared.get(&inst) {
            return val;
        }
        self.costs.push(price(self.target, &self.program, &inst));
        self.kept.push(false);
        let val = self.program.push(inst.clone(), self.origin);
        self.shared.insert(inst, val);
        val
    }

    /// The slots of the instructions that `roots` need and that are not kept yet.
    fn added_by(&self, roots: &[Val]) -> f32 {
        let (mut seen, mut pending, mut slots) = (FxHashSet::default(), roots.to_vec(), 0.0);
        while let Some(val) = pending.pop() {
            if !self.kept[val.index()] && seen.insert(val) {
                slots += self.costs[val.index()].slots
                    * if self.half_used.contains(&val) { 0.5 } else { 1.0 };
                pending.extend(&self.program[val].args);
            }
        }
        slots
    }

    pub fn keep(&mut self, val: Val) -> Val {
        let mut pending = vec![val];
        while let Some(val) = pending.pop() {
            if !std::mem::replace(&mut self.kept[val.index()], true) {
                pending.extend(&self.program[val].args);
            }
        }
        val
    }

    /// The first of the alternatives that add the least.
    pub fn cheapest_of<T: AsRef<[Val]>>(&self, mut ways: Vec<T>) -> T {
        let slots = ways.iter().map(|way| self.added_by(way.as_ref()));
        let best = if ways.len() > 1 { slots.position_min_by(f32::total_cmp) } else { None };
        ways.swap_remove(best.unwrap_or(0))
    }

    pub fn cheapest(&self, ways: Vec<Val>) -> Val {
        self.cheapest_of(ways.into_iter().dedup().map(|val| [val]).collect())[0]
    }

    pub fn constant(&mut self, elem: Elem, lanes: impl IntoIterator<Item = Option<i128>>) -> Val {
        let mut lanes: Box<[_]> =
            lanes.into_iter().map(|lane| lane.map(|value| elem.truncate(value))).collect();
        if let Ok(&same) = lanes.iter().flatten().all_equal_value() {
            lanes.fill(Some(same));
        }
        let ty = elem.times(lanes.len());
        self.push(Op::Const(lanes), ty, &[])
    }

    pub fn splat(&mut self, ty: Ty, value: i128) -> Val {
        self.constant(ty.elem, vec![Some(value); ty.lanes])
    }

    /// The same bytes as lanes of `elem`.
    pub fn view(&mut self, val: Val, elem: Elem) -> Val {
        let source = self.uncast(val);
        let from = self.ty(source);
        let ty = elem.times(from.bytes() / elem.bytes());
        match &self.program[source].op {
            _ if from == ty => source,
            Op::Const(lanes) if from.lanes == ty.lanes => {
                self.push(Op::Const(lanes.clone()), ty, &[])
            }
            _ => self.push(Op::Bitcast, ty, &[source]),
        }
    }

    /// A lane-wise operation on integers of the operands' width.
    pub fn int(&mut self, op: LaneOp, args: &[Val]) -> Val {
        let elem = self.ty(args[0]).elem.as_int();
        self.lanewise(op, elem, elem, args)
    }

    pub fn int_with(&mut self, op: LaneOp, val: Val, constant: i128) -> Val {
        let ty = self.ty(val);
        let constant = self.splat(ty.elem.as_int().times(ty.lanes), constant);
        self.int(op, &[val, constant])
    }

    /// A lane-wise operation on operands read as `from`.
    pub fn lanewise(&mut self, op: LaneOp, from: Elem, to: Elem, args: &[Val]) -> Val {
        let args = args.iter().map(|&arg| self.view(arg, from)).collect_vec();
        self.push(Op::Lane(op), to.times(self.ty(args[0]).lanes), &args)
    }

    pub fn across(&mut self, op: Across, from: Elem, to: Elem, args: &[Val]) -> Val {
        let args = args.iter().map(|&arg| self.view(arg, from)).collect_vec();
        let lanes =
            if matches!(op, Across::Reduce(_)) { 1 } else { self.ty(args[0]).bytes() / to.bytes() };
        self.push(Op::Across(op), to.times(lanes), &args)
    }

    /// Each lane at another width.
    pub fn resize(&mut self, val: Val, width: u32, signed: bool) -> Val {
        let from = self.ty(val).elem;
        let val = if from.is_pointer() {
            self.lanewise(LaneOp::PtrToInt, from, from.as_int(), &[val])
        } else {
            val
        };
        let op = match from.bits().cmp(&width) {
            std::cmp::Ordering::Equal => return val,
            std::cmp::Ordering::Greater => LaneOp::Trunc,
            std::cmp::Ordering::Less if signed => LaneOp::SExt,
            std::cmp::Ordering::Less => LaneOp::ZExt,
        };
        self.lanewise(op, from.as_int(), Elem::int(width), &[val])
    }

    /// The result of a comparison as lanes of all ones or zero.
    pub fn compare(&mut self, op: LaneOp, elem: Elem, args: &[Val]) -> Val {
        let bits = self.lanewise(op, elem, Elem::I1, args);
        self.resize(bits, elem.bits(), true)
    }

    /// Lanes of all ones or zero as bits.
    pub fn condition(&mut self, mask: Val) -> Val {
        let Inst { op, ty, args } = self.program[mask].clone();
        if op == Op::Lane(LaneOp::SExt) && self.ty(args[0]).elem == Elem::I1 {
            return args[0];
        }
        let zero = self.splat(ty.elem.as_int().times(ty.lanes), 0);
        self.lanewise(LaneOp::ICmp(IntTest::Slt), ty.elem.as_int(), Elem::I1, &[mask, zero])
    }

    /// Lanes of `elem` picked from `sources`, of which there are one or two.
    pub fn shuffle(&mut self, elem: Elem, sources: &[Val], mask: Vec<Option<usize>>) -> Val {
        let args = sources.iter().map(|&source| self.view(source, elem)).collect_vec();
        let in_place =
            mask.iter().enumerate().all(|(lane, pick)| pick.is_none_or(|pick| pick == lane));
        if in_place && mask.len() == self.ty(args[0]).lanes {
            return args[0];
        }
        let ty = elem.times(mask.len());
        self.push(Op::Shuffle(mask.into()), ty, &args)
    }

    /// `count` lanes from `start` on.
    pub fn slice(&mut self, val: Val, start: usize, count: usize) -> Val {
        let ty = self.ty(val);
        self.shuffle(
            ty.elem,
            &[val],
            (start..start + count).map(|lane| (lane < ty.lanes).then_some(lane)).collect(),
        )
    }
}
