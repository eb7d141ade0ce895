//! Puts cost hooks' questions to the model.

use super::Target;
use super::facts::Facts;
use super::profile::{Base, Value};
use rvtti_ffi::tti::{Hook, Question};
use rvtti_model::{Operand, Operation, Pricer, Shape};

/// The hooks that the model answers for stock's vectorizers. Lanes are left out: stock knows which
/// inserts and extracts fold into loads and stores, and a lane's price alone overstates them.
pub const HOOKS: &[Hook] = &[
    Hook::GetArithmeticInstrCost,
    Hook::GetCastInstrCost,
    Hook::GetIntrinsicInstrCost,
    Hook::GetArithmeticReductionCost,
    Hook::GetMinMaxReductionCost,
    Hook::GetShuffleCost,
];

const REDUCTIONS: &[Hook] = &[Hook::GetArithmeticReductionCost, Hook::GetMinMaxReductionCost];
const REDUCTION_PARTS: &[Hook] = &[
    Hook::GetArithmeticInstrCost,
    Hook::GetIntrinsicInstrCost,
    Hook::GetShuffleCost,
    Hook::GetVectorInstrCost,
];

/// One cycle, with room for a measurement's error.
const QUICK_CYCLES: f64 = 1.1;

/// The CPUs whose code was measured to get faster with the model; see `docs/cost-model.md`.
const PROVEN_CPUS: &[&str] = &["znver3", "znver4", "znver5"];

/// Whether stock's vectorizers get the model's costs.
pub fn replaces_stock(target: &Target) -> bool {
    let (profile, cpu) = (target.profile, target.identity.tune);
    let is_calibrated = profile.is_for(cpu) && !profile.cycles.is_empty();
    match profile.base {
        Base::Auto => is_calibrated || PROVEN_CPUS.contains(&cpu),
        Base::Model => true,
        Base::Stock => false,
    }
}

/// The model's answer to one of [`HOOKS`].
pub fn answer(target: &Target, question: &Question) -> Option<Value> {
    let hook = question.info.hook;
    if REDUCTIONS.contains(&hook) && target.has_rule_for(REDUCTION_PARTS) {
        return None; // A price for the whole would hide the rule.
    }
    // Stock sees the operation's surroundings, and so knows when it folds into its neighbour.
    let stock = question.stock.filter(|cost| *cost > 0 && question.is_throughput())?;
    let cycles = cycles(target, hook, question)?;
    let value = Value::Cycles(cycles);
    (value.answer()? <= stock || !is_cheaper_in_context(question, cycles)).then_some(value)
}

/// Whether the operation costs less in real code than alone, so that the model may not raise
/// stock's price. Charging any of these in full was measured to make code slower.
fn is_cheaper_in_context(question: &Question, cycles: f64) -> bool {
    let (hook, name) = (question.info.hook, question.name("op").unwrap_or_default());
    let is_instruction = hook != Hook::GetIntrinsicInstrCost || ["fshl", "fshr"].contains(&name);
    let shape = question.shape("type");
    let is_scalar_int = shape.is_some_and(|it| it.lanes == 1 && it.element.is_int());
    // Scalar code is bound by the issue width, and seldom by one port.
    if is_scalar_int && is_instruction && cycles < QUICK_CYCLES {
        return true;
    }
    match hook {
        // It is part of a load or a store, which has its own price.
        Hook::GetCastInstrCost => question.name("cast-context-hint") != Some("none"),
        // Narrow operands allow a cheaper multiply.
        Hook::GetArithmeticInstrCost => name == "mul" && question.flag("extended-operand"),
        Hook::GetShuffleCost => match question.name("shuffle-kind") {
            // A row of narrow elements, like a broadcast, mostly comes straight from memory.
            Some("insert-subvector") => shape.is_some_and(|it| it.element.bits() < 32),
            Some("broadcast") => true,
            _ => question.list("mask").is_some_and(|mask| mask.iter().all(|&index| index <= 0)),
        },
        _ => false,
    }
}

/// The reciprocal throughput of what a hook is asked about.
pub fn cycles(target: &Target, hook: Hook, facts: &dyn Facts) -> Option<f64> {
    let machine = target.machine()?;
    let pricer = Pricer { set: machine.set, listed: &|operation| machine.cycles(operation) };
    let shape = facts.shape("type")?;
    if hook == Hook::GetShuffleCost {
        return shuffle(&pricer, shape, facts);
    }
    let name = facts.name("op")?;
    let price = |name: &str, operand_key| {
        let named = |operand: &Operand| Some(operand.name()) == facts.name(operand_key);
        let operand = Operand::ALL.into_iter().find(named).unwrap_or(Operand::Variable);
        pricer.operation(Operation { operand, ..Operation::new(name, shape) })
    };
    let reduce = |step| pricer.operation(Operation::new(&format!("reduce.{step}"), shape));
    match (hook, name) {
        (Hook::GetArithmeticInstrCost, _) => price(name, "operand2"),
        (Hook::GetCastInstrCost, _) => {
            let source = facts.shape("src-type").filter(|source| source.lanes == shape.lanes)?;
            let cast = Operation { to: Some(shape.element), ..Operation::new(name, source) };
            // Each register of an extended load has a load of its own, so nothing is unpacked.
            let extends_load =
                name.ends_with("ext") && facts.name("cast-context-hint") == Some("normal");
            let registers = cast.widest_bits().div_ceil(machine.set.register_bits);
            let parts = if extends_load { registers.max(1) } else { 1 };
            Some(
                pricer.operation(cast.with_lanes(source.lanes.div_ceil(parts)))? * f64::from(parts),
            )
        }
        (Hook::GetIntrinsicInstrCost, "fshl" | "fshr") if facts.flag("same-operands") => {
            price(&format!("rotate.{name}"), "last-operand")
        }
        (Hook::GetIntrinsicInstrCost, "minnum" | "maxnum" | "minimum" | "maximum")
            if facts.flag("no-nans") =>
        {
            price("fadd", "")
        }
        (Hook::GetIntrinsicInstrCost, _) => price(name, "last-operand"),
        (Hook::GetArithmeticReductionCost, _) if !facts.flag("ordered") => reduce(name),
        (Hook::GetMinMaxReductionCost, "minnum") if facts.flag("no-nans") => reduce("fmin"),
        (Hook::GetMinMaxReductionCost, "maxnum") if facts.flag("no-nans") => reduce("fmax"),
        (Hook::GetMinMaxReductionCost, _) => reduce(name),
        (Hook::GetVectorInstrCost, "insertelement" | "extractelement") => {
            pricer.lane(name == "insertelement", shape, facts.number("index")?.try_into().ok()?)
        }
        _ => None,
    }
}

fn shuffle(pricer: &Pricer, result: Shape, facts: &dyn Facts) -> Option<f64> {
    let source = facts.shape("src-type").filter(|source| Pricer::covers(*source))?;
    let lanes = source.lanes as i32;
    let start = facts.number("index").and_then(|index| i32::try_from(index).ok()).unwrap_or(0);
    let part = || {
        let part = facts.shape("sub-type").filter(|part| Pricer::covers(*part))?;
        (0..lanes).contains(&start).then(|| start..start + part.lanes as i32)
    };
    // For a part of a vector, callers' masks follow no one convention, so the position counts.
    let mask: Vec<_> = match (facts.name("shuffle-kind").unwrap_or_default(), facts.list("mask")) {
        ("extract-subvector", _) => part()?.collect(),
        ("insert-subvector", _) => {
            let part = part().filter(|_| result == source)?;
            (0..lanes).map(|at| if part.contains(&at) { lanes + at - start } else { at }).collect()
        }
        (_, Some(mask)) => return pricer.shuffle(source, mask),
        ("broadcast", _) => vec![0; lanes as usize],
        ("reverse", _) => (0..lanes).rev().collect(),
        ("select", _) => (0..lanes).map(|at| at + at % 2 * lanes).collect(),
        ("transpose", _) => (0..lanes).map(|at| at + at % 2 * (lanes - 1)).collect(),
        ("splice", _) => (0..lanes).map(|at| at + start.rem_euclid(lanes)).collect(),
        ("permute-single-src", _) => return pricer.any_shuffle(source, 1),
        _ => return pricer.any_shuffle(source, 2),
    };
    pricer.shuffle(source, &mask)
}
