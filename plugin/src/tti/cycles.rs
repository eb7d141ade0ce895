//! Fractional costs for rvtti's own passes.

use super::facts::{Fact, shape_of};
use super::{Operand, Target, model};
use rvtti_ffi::ir::{Function, Type};
use rvtti_ffi::tti::Hook;
use rvtti_model::Shape;

/// An operation for [`cycles`]. Names are those of IR, and intrinsics have no `llvm.`.
#[derive(Clone, Copy, Debug)]
pub enum Priced<'a> {
    /// A unary or binary instruction, such as `lshr`, and what is known of its last operand.
    Arithmetic(&'a str, Operand),
    /// An element-wise intrinsic, such as `uadd.sat`, and what is known of its last operand.
    Intrinsic(&'a str, Operand),
    /// A cast, such as `zext`, to this type.
    Cast(&'a str, Type<'a>),
    /// A reduction in any order, named by its step, such as `add` or `smax`.
    Reduction(&'a str),
    /// `insertelement` or `extractelement` at this lane.
    Lane(&'a str, u32),
    /// A `shufflevector` with this mask, in which a negative entry is poison.
    Shuffle(&'a [i32]),
}

/// The reciprocal throughput, in cycles, of `operation` in `function`, where its first operand has
/// type `ty`. A profile's throughput rule comes first, and then the model; a rule's `"invalid"` is
/// infinite.
///
/// None means that neither covers it: the profile is `stock`, the target has no table, or the
/// operation or element type is not in the catalog. Ask TTI then, as for compares, selects and
/// memory, and multiply its cost by [`CYCLES_PER_UNIT`](super::CYCLES_PER_UNIT).
pub fn cycles(function: Function, operation: Priced, ty: Type) -> Option<f64> {
    let (hook, facts) = question(operation, shape_of(ty));
    let target = Target::get(function, false);
    let ruled = target.rule(hook, &facts).map(|value| value.cycles());
    ruled.or_else(|| model::cycles(target, hook, &facts))
}

/// The hook that stock passes would ask, and its arguments.
fn question(operation: Priced<'_>, shape: Shape) -> (Hook, Vec<(&'static str, Fact<'_>)>) {
    let op = |name| ("op", Fact::Name(name));
    let changes_to = |result| [("type", Fact::Shape(result)), ("src-type", Fact::Shape(shape))];
    let (hook, mut facts) = match operation {
        Priced::Arithmetic(name, last) => {
            (Hook::GetArithmeticInstrCost, vec![op(name), ("operand2", Fact::Name(last.name()))])
        }
        Priced::Intrinsic(name, last) => {
            (Hook::GetIntrinsicInstrCost, vec![op(name), ("last-operand", Fact::Name(last.name()))])
        }
        Priced::Cast(name, to) => {
            (Hook::GetCastInstrCost, vec![op(name), changes_to(shape_of(to))[0]])
        }
        Priced::Reduction(name) if name.contains("min") || name.contains("max") => {
            (Hook::GetMinMaxReductionCost, vec![op(name), ("no-nans", Fact::Number(1))])
        }
        Priced::Reduction(name) => {
            (Hook::GetArithmeticReductionCost, vec![op(name), ("ordered", Fact::Number(0))])
        }
        Priced::Lane(name, lane) => {
            (Hook::GetVectorInstrCost, vec![op(name), ("index", Fact::Number(lane.into()))])
        }
        Priced::Shuffle(mask) => {
            let has_second = mask.iter().any(|&index| index >= shape.lanes as i32);
            let kind =
                Fact::Name(if has_second { "permute-two-src" } else { "permute-single-src" });
            let result = changes_to(Shape { lanes: mask.len() as u32, ..shape })[0];
            (Hook::GetShuffleCost, vec![("shuffle-kind", kind), ("mask", Fact::List(mask)), result])
        }
    };
    // The first fact of a name counts.
    facts.extend(changes_to(shape));
    facts.push(("kind", Fact::Name("throughput")));
    (hook, facts)
}
