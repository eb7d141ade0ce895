//! The operations that have a price of their own.

use crate::Operand::{self, Constant, PowerOfTwo, Splat, Uniform, Variable};
use crate::{Element, InstructionSet, Operation, Shape, shuffle};

/// How an operation is written in IR.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Syntax {
    /// An instruction with this many operands.
    Instruction(usize),
    /// An intrinsic with this many operands.
    Intrinsic(usize),
    /// An intrinsic with one operand and a flag that makes some input poison.
    Flagged,
    /// A funnel shift of one value.
    Rotate,
    /// A cast.
    Cast,
    /// A reduction that may reorder, and meets no NaN.
    Reduction,
    /// `extractelement` or `insertelement`, at the lane that [`lane_of`] gives.
    Lane,
    /// A `shufflevector` of one [`shuffle::Class`].
    Shuffle,
}

/// Operations that differ only in name.
struct Family {
    names: &'static str,
    syntax: Syntax,
    elements: &'static [Element],
    operands: &'static [Operand],
    /// For a cast, whether it goes from the one type to the other.
    converts: fn(Element, Element) -> bool,
}

const ALL: &[Element] = &[
    Element::Int(8),
    Element::Int(16),
    Element::Int(32),
    Element::Int(64),
    Element::Float,
    Element::Double,
];
const INTS: &[Element] = ALL.split_at(4).0;
const FLOATS: &[Element] = ALL.split_at(4).1;

const fn family(names: &'static str, syntax: Syntax, elements: &'static [Element]) -> Family {
    Family { names, syntax, elements, operands: &[Variable], converts: |_, _| false }
}

const fn by(names: &'static str, syntax: Syntax, operands: &'static [Operand]) -> Family {
    Family { operands, ..family(names, syntax, INTS) }
}

const fn casts(
    names: &'static str,
    elements: &'static [Element],
    converts: fn(Element, Element) -> bool,
) -> Family {
    Family { converts, ..family(names, Syntax::Cast, elements) }
}

/// Each lane operation at lane 0, at another of the low 128 bits, and above those.
pub(crate) const LANE_NAMES: [[&str; 3]; 2] = [
    ["extractelement.first", "extractelement.low", "extractelement.high"],
    ["insertelement.first", "insertelement.low", "insertelement.high"],
];

const FAMILIES: &[Family] = &[
    family("add sub and or xor", Syntax::Instruction(2), INTS),
    by("mul", Syntax::Instruction(2), &[Variable, Splat, PowerOfTwo]),
    by("shl lshr ashr", Syntax::Instruction(2), &[Variable, Uniform, Constant, Splat]),
    by("udiv sdiv urem srem", Syntax::Instruction(2), &[Variable, Constant, Splat, PowerOfTwo]),
    family("fadd fsub fmul fdiv", Syntax::Instruction(2), FLOATS),
    family("fneg", Syntax::Instruction(1), FLOATS),
    family("smin smax umin umax sadd.sat ssub.sat uadd.sat usub.sat", Syntax::Intrinsic(2), INTS),
    family("abs ctlz cttz", Syntax::Flagged, INTS),
    family("ctpop bitreverse", Syntax::Intrinsic(1), INTS),
    family("bswap", Syntax::Intrinsic(1), INTS.split_at(1).1),
    by("fshl fshr", Syntax::Intrinsic(3), &[Variable, Splat]),
    by("rotate.fshl rotate.fshr", Syntax::Rotate, &[Variable, Splat]),
    family(
        "sqrt fabs floor ceil trunc rint nearbyint round roundeven",
        Syntax::Intrinsic(1),
        FLOATS,
    ),
    family("copysign minnum maxnum minimum maximum", Syntax::Intrinsic(2), FLOATS),
    family("fma fmuladd", Syntax::Intrinsic(3), FLOATS),
    casts("zext sext", INTS, |from, to| to.is_int() && to.bits() > from.bits()),
    casts("trunc", INTS, |from, to| to.is_int() && to.bits() < from.bits()),
    casts("sitofp uitofp", INTS, |_, to| !to.is_int()),
    casts("fptosi fptoui", FLOATS, |_, to| to.is_int()),
    casts("fpext", &[Element::Float], |_, to| to == Element::Double),
    casts("fptrunc", &[Element::Double], |_, to| to == Element::Float),
    family("reduce.add reduce.mul reduce.and reduce.or reduce.xor", Syntax::Reduction, INTS),
    family("reduce.smin reduce.smax reduce.umin reduce.umax", Syntax::Reduction, INTS),
    family("reduce.fadd reduce.fmul reduce.fmin reduce.fmax", Syntax::Reduction, FLOATS),
];

/// The lane that stands for a [`Syntax::Lane`] operation, if its vector has one.
pub fn lane_of(operation: Operation) -> Option<u32> {
    let low_lanes = shuffle::LANE_BITS / operation.shape.element.bits();
    let place = LANE_NAMES.as_flattened().iter().position(|name| *name == operation.name)? % 3;
    Some([0, 1, low_lanes + 1][place]).filter(|lane| *lane < operation.shape.lanes)
}

/// Every operation that has a price of its own on `set`.
pub fn operations(set: &InstructionSet) -> Vec<(Operation<'static>, Syntax)> {
    let shapes = |elements: &'static [Element]| {
        elements.iter().flat_map(|&element| (0..=6).map(move |log| Shape::new(element, 1 << log)))
    };
    let mut all = Vec::new();
    for family in FAMILIES {
        for (name, shape) in product(family.names.split(' '), shapes(family.elements)) {
            let plain = Operation::new(name, shape);
            let targets = ALL.iter().filter(|to| (family.converts)(shape.element, **to));
            let variants: Vec<_> = match family.syntax {
                Syntax::Cast => targets.map(|&to| Operation { to: Some(to), ..plain }).collect(),
                _ => {
                    family.operands.iter().map(|&operand| Operation { operand, ..plain }).collect()
                }
            };
            all.extend(variants.into_iter().map(|operation| (operation, family.syntax)));
        }
    }
    for (name, shape) in product(LANE_NAMES.as_flattened().iter(), shapes(ALL)) {
        all.push((Operation::new(name, shape), Syntax::Lane));
    }
    for (class, shape) in product(shuffle::CLASSES.iter(), shapes(INTS)) {
        all.push((Operation::new(class.name, shape), Syntax::Shuffle));
    }
    all.retain(|&(operation, syntax)| exists(operation, syntax, set));
    all
}

fn product<A: Copy, B>(
    outer: impl Iterator<Item = A>,
    inner: impl Iterator<Item = B> + Clone,
) -> impl Iterator<Item = (A, B)> {
    outer.flat_map(move |a| inner.clone().map(move |b| (a, b)))
}

fn exists(operation: Operation, syntax: Syntax, set: &InstructionSet) -> bool {
    let Operation { name, shape, operand, to } = operation;
    if shape.lanes == 1 {
        let needs_lanes = matches!(syntax, Syntax::Reduction | Syntax::Lane | Syntax::Shuffle);
        return !needs_lanes && !matches!(operand, Uniform | Constant);
    }
    let narrowest = shape.bits().min(to.map_or(u32::MAX, |to| to.bits() * shape.lanes));
    let fits = narrowest >= set.narrowest_bits && operation.widest_bits() <= set.widest(operation);
    fits && match syntax {
        Syntax::Lane => lane_of(operation).is_some(),
        Syntax::Shuffle => shuffle::samples(name, shape).next().is_some(),
        _ => true,
    }
}
