//! Plants faults in plans, for the checker to find.

use super::kernel::{Kernel, avx2};
use super::postfix::RULES;
use super::smt::can_differ;
use crate::{Across, Guard, Inst, IntTest, LaneOp, Op, Plan, Program};

/// The operation that `op` is most easily taken for.
fn mistaken(op: &Op) -> Option<Op> {
    use LaneOp::*;
    let twins = [
        (Add, Sub),
        (And, Or),
        (Xor, Or),
        (Mul, Add),
        (LShr, AShr),
        (SMin, UMin),
        (SMax, UMax),
        (ZExt, SExt),
        (UAddSat, SAddSat),
        (USubSat, SSubSat),
        (Average, UMax),
        (MulRound, MulHigh { signed: true }),
        (MulHigh { signed: true }, MulHigh { signed: false }),
        (Distance { signed: true }, Distance { signed: false }),
        (ICmp(IntTest::Slt), ICmp(IntTest::Ult)),
    ];
    Some(match op {
        Op::Lane(op) => {
            let mut both_ways = twins.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]);
            Op::Lane(both_ways.find(|twin| twin.0 == *op)?.1)
        }
        Op::Across(Across::Narrow { signed }) => Op::Across(Across::Narrow { signed: !signed }),
        Op::Const(lanes) => Op::Const(lanes.iter().map(|lane| lane.map(|bits| bits ^ 1)).collect()),
        Op::Shuffle(mask) => Op::Shuffle(mask.iter().rev().copied().collect()),
        _ => return None,
    })
}

#[test]
fn a_wrong_operation_constant_or_lane_order_is_found() {
    let (mut found, mut missed) = (0, Vec::new());
    for (types, text, _) in RULES {
        let kernel = Kernel::new(types, text);
        let region = kernel.region();
        let plan = kernel.plans(&region, &avx2()).pop().expect(text);
        for (index, inst) in plan.program.insts.iter().enumerate() {
            let Some(op) = mistaken(&inst.op).filter(|_| inst.ty.is_vector()) else { continue };
            let mut faulty = plan.clone();
            faulty.program.insts[index].op = op;
            if !kernel.confirms(&region, &faulty) {
                found += 1;
            } else if can_differ(&region, &faulty, usize::MAX) == "sat" {
                missed.push(format!("{text}: {inst:?}"));
            }
        }
    }
    println!("{found} faults were found, and these were missed: {missed:#?}");
    assert!(found > 150 && missed.len() * 25 < found);
}

/// Whether the checker objects to the kernel's last plan once `plant` has changed it.
fn is_found(kernel: &Kernel, plant: impl Fn(&mut Plan)) -> bool {
    let region = kernel.region();
    let mut plan = kernel.plans(&region, &avx2()).pop().expect("a plan");
    assert!(kernel.confirms(&region, &plan));
    plant(&mut plan);
    !kernel.confirms(&region, &plan)
}

fn guard(plan: &mut Plan) -> &mut Guard {
    plan.guard.as_mut().expect("a guard")
}

fn last_store(program: &mut Program) -> &mut Inst {
    program.insts.iter_mut().rfind(|inst| matches!(inst.op, Op::Store { .. })).expect("a store")
}

#[test]
fn a_wrong_store_is_found() {
    let kernel = Kernel { rows: 2, ..Kernel::new("u8 u8", "a 1 +") };
    assert!(is_found(&kernel, |plan| last_store(&mut plan.program).ty.lanes -= 1));
    assert!(is_found(&kernel, |plan| {
        let load = plan.program.insts.iter().find(|inst| matches!(inst.op, Op::Load { .. }));
        let (source, mut extra) =
            (load.expect("a load").args[0], last_store(&mut plan.program).clone());
        extra.args[0] = source;
        plan.program.insts.push(extra);
    }));
}

#[test]
fn a_missing_test_for_overlap_is_found() {
    for rows in [1, 4] {
        let kernel = Kernel { rows, may_alias: true, ..Kernel::new("u8 u8", "a 1 +") };
        assert!(is_found(&kernel, |plan| plan.guard = None));
    }
}

#[test]
fn a_bet_that_is_not_tested_is_found() {
    for types in ["u8 I32 u8", "i32 i32 u8"] {
        let kernel = Kernel::new(types, "a b + 32 + 6 >> 0 max 255 min");
        assert!(is_found(&kernel, |plan| _ = guard(plan).bet.take().expect("a bet")));
    }
}

#[test]
fn a_wrong_accumulator_is_found() {
    let kernel = Kernel { repeats: true, ..Kernel::new("u8 u8 sum", "a b - abs") };
    assert!(is_found(&kernel, |plan| plan.accumulators[0].op = LaneOp::UMax));
}

#[test]
fn a_load_of_bytes_that_may_be_absent_is_found() {
    let kernel = Kernel::new("u8 u8", "a 1 +");
    assert!(is_found(&kernel, |plan| {
        let insts = &mut plan.program.insts;
        let load = insts.iter().find(|inst| matches!(inst.op, Op::Load { .. })).expect("a load");
        let wider = Inst { ty: load.ty.elem.times(64 * load.ty.lanes), ..load.clone() };
        insts.push(wider);
    }));
}
