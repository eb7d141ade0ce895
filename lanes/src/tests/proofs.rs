//! Proves, for all inputs, the plans that each idiom and narrowing rule leads to.

use super::kernel::{Kernel, avx2, neon, sse2};
use super::postfix::{RULES, TYPES, near_misses, type_of};
use super::smt::can_differ;
use crate::target::Isa;
use crate::{Op, Plan};
use itertools::Itertools;

/// The vector operations of a plan, as `Add I8`.
fn operations(plan: &Plan) -> String {
    let vectors = plan.program.insts.iter().filter(|inst| inst.ty.is_vector());
    let named = vectors.filter_map(|inst| match inst.op {
        Op::Lane(op) => Some(format!("{op:?} {:?}", inst.ty.elem)),
        Op::Across(op) => Some(format!("{op:?}")),
        _ => None,
    });
    named.unique().join(", ")
}

/// Tries to prove one lane of each plan; the checker sees to it that the others are in their places.
/// Gives the plans' operations, or `None` if the solver spent its budget.
fn prove(types: &str, text: &str, isa: &Isa) -> Option<String> {
    let kernel = Kernel::new(types, text);
    let (region, stored) = (kernel.region(), types.rsplit(' ').next().and_then(type_of));
    let plans = kernel.plans(&region, isa);
    for plan in &plans {
        assert!(kernel.confirms(&region, plan), "{types}: {text}");
        let answer = can_differ(&region, plan, stored.map_or(0, |ty| ty.0.bytes()));
        (answer != "unknown").then_some(())?;
        assert_eq!(answer, "unsat", "{types}: {text} as {}", operations(plan));
    }
    Some(plans.iter().map(operations).join("; "))
}

#[test]
fn each_rule_fires_and_is_right_for_all_inputs() {
    for (types, text, expected) in RULES {
        let [found, ..] = [avx2(), sse2(), neon()].map(|isa| prove(types, text, &isa).expect(text));
        assert!(found.contains(expected), "{types}: {text} became {found}");
    }
}

#[test]
#[ignore = "takes minutes"]
fn near_misses_and_other_types_are_right_for_all_inputs() {
    let mut outcomes = Vec::new();
    for (types, text, _) in RULES {
        outcomes.extend(near_misses(text).iter().map(|missed| prove(types, missed, &avx2())));
        let (_, rest) = types.split_once(' ').expect("two types");
        let others = TYPES[..4].iter().map(|first| format!("{first} {rest}"));
        outcomes.extend(others.map(|types| prove(&types, text, &avx2())));
    }
    let open = outcomes.iter().filter(|outcome| outcome.is_none()).count();
    println!("the solver left {open} of {} open", outcomes.len());
    assert!(open * 20 < outcomes.len());
}

#[test]
fn the_solver_finds_the_one_input_that_differs() {
    let [right, wrong] = ["a", "a 123456789 == 0 a ?"].map(|text| Kernel::new("i32 i32", text));
    let plan = &wrong.plans(&wrong.region(), &avx2())[0];
    assert_eq!(can_differ(&right.region(), plan, 4), "sat");
}
