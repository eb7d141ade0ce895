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

/// Proves one lane of each plan; the checker sees to it that the others are in their places. Gives
/// the plans' operations.
fn prove(types: &str, text: &str, isa: &Isa) -> String {
    let kernel = Kernel::new(types, text);
    let (region, stored) = (kernel.region(), types.rsplit(' ').next().and_then(type_of));
    let plans = kernel.plans(&region, isa);
    for plan in &plans {
        let answer = can_differ(&region, plan, stored.map_or(0, |ty| ty.0.bytes()));
        assert_eq!(answer, "unsat", "{types}: {text} as {}", operations(plan));
        assert!(kernel.confirms(&region, plan), "{types}: {text}");
    }
    plans.iter().map(operations).join("; ")
}

#[test]
fn each_rule_fires_and_is_right_for_all_inputs() {
    for (types, text, expected) in RULES {
        let found = prove(types, text, &avx2());
        assert!(found.contains(expected), "{types}: {text} became {found}");
        [sse2(), neon()].iter().for_each(|isa| _ = prove(types, text, isa));
    }
}

#[test]
#[ignore = "takes minutes"]
fn near_misses_and_other_types_are_right_for_all_inputs() {
    for (types, text, _) in RULES {
        near_misses(text).iter().for_each(|missed| _ = prove(types, missed, &avx2()));
        let (_, rest) = types.split_once(' ').expect("two types");
        TYPES[..4].iter().for_each(|first| _ = prove(&format!("{first} {rest}"), text, &avx2()));
    }
}

#[test]
fn the_solver_finds_the_one_input_that_differs() {
    let [right, wrong] = ["a", "a 123456789 == 0 a ?"].map(|text| Kernel::new("i32 i32", text));
    let plan = &wrong.plans(&wrong.region(), &avx2())[0];
    assert_eq!(can_differ(&right.region(), plan, 4), "sat");
}
