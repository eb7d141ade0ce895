//! Puts the instructions that are used in order, and prices the whole.
//!
//! A load comes before every store that followed any of its bytes' loads in the source, and stores
//! keep the order of their last bytes. So only reads after writes, and writes after writes, can
//! change places.

use super::builder::Builder;
use crate::graph::StreamId;
use crate::region::Memory;
use crate::target::{Cost, Target};
use crate::{Inst, Op, Program, Val};
use itertools::Itertools;
use rustc_hash::FxHashMap;

/// What a value costs each time it has to wait in memory for a register.
const SPILL: f32 = 2.0;
/// How many instructions the machine overlaps with those before and after them.
const WINDOW: f32 = 250.0;

/// A load or store of the finished program.
#[derive(Clone, Copy, Debug)]
pub struct Touch {
    pub at: Val,
    pub stream: StreamId,
    pub start: i64,
    pub end: i64,
    pub is_store: bool,
}

#[derive(Clone)]
pub struct Lowered {
    pub program: Program,
    pub costs: Vec<Cost>,
    pub touches: Vec<Touch>,
}

pub fn schedule(
    builder: &Builder,
    memory: &Memory,
    touched: &FxHashMap<Val, (StreamId, i64)>,
    mut stores: Vec<(Val, Val)>,
    outputs: &[Val],
) -> Lowered {
    let old = &builder.program;
    let live = old.cone(stores.iter().map(|store| &store.1).chain(outputs).copied());
    let loads = live.iter().filter(|&&val| matches!(old[val].op, Op::Load { .. }));
    let loads = loads.filter_map(|val| touched.get_key_value(val));
    let loads = loads.map(|(&val, &(stream, start))| {
        (memory.first_read(stream, start..start + old[val].ty.bytes() as i64), val)
    });
    let mut loads = loads.sorted_unstable().peekable();
    stores.sort_unstable();

    let mut lowered =
        Lowered { program: Program::default(), costs: Vec::new(), touches: Vec::new() };
    let mut renamed: Vec<Option<Val>> = vec![None; old.insts.len()];
    let mut place = |root: Val| {
        let mut pending = vec![root];
        while let Some(&val) = pending.last() {
            let inst = &old[val];
            if let Some(&missing) = inst.args.iter().find(|arg| renamed[arg.index()].is_none()) {
                pending.push(missing);
                continue;
            }
            pending.pop();
            if renamed[val.index()].is_none() {
                let args = inst.args.iter().filter_map(|arg| renamed[arg.index()]).collect();
                let at =
                    lowered.program.push(Inst { args, ..inst.clone() }, old.origins[val.index()]);
                renamed[val.index()] = Some(at);
                lowered.costs.push(builder.costs[val.index()]);
                if let Some(&(stream, start)) = touched.get(&val) {
                    let (end, is_store) =
                        (start + inst.ty.bytes() as i64, matches!(inst.op, Op::Store { .. }));
                    lowered.touches.push(Touch { at, stream, start, end, is_store });
                }
            }
        }
        renamed[root.index()].expect("it has just been placed")
    };
    for (time, store) in stores {
        old[store].args.iter().for_each(|&arg| _ = place(arg));
        loads.peeking_take_while(|load| load.0 < Some(time)).for_each(|load| _ = place(load.1));
        place(store);
    }
    lowered.program.outputs = outputs.iter().map(|&output| place(output)).collect();
    lowered
}

/// The slots that one run of `program` takes. In a loop, `is_invariant` says which inputs stay the
/// same, so that what depends only on them is done once.
pub fn estimate(
    target: Target,
    program: &Program,
    costs: &[Cost],
    is_invariant: Option<&dyn Fn(usize) -> bool>,
) -> f32 {
    let count = program.insts.len();
    let mut last_use = (0..count).collect_vec();
    let (mut is_hoisted, mut ready) = (vec![false; count], vec![0.0f32; count]);
    let mut slots = 0.0;
    for (index, inst) in program.insts.iter().enumerate() {
        is_hoisted[index] = is_invariant.is_some_and(|is_invariant| match inst.op {
            Op::Input(input) => is_invariant(input),
            Op::Load { .. } | Op::Store { .. } => false,
            _ => inst.args.iter().all(|arg| is_hoisted[arg.index()]),
        });
        inst.args.iter().for_each(|arg| last_use[arg.index()] = index);
        if !is_hoisted[index] {
            slots += costs[index].slots;
            ready[index] = inst.args.iter().map(|arg| ready[arg.index()]).fold(0.0, f32::max)
                + costs[index].latency;
        }
    }
    let mut change = vec![0i32; count + 1];
    for (index, inst) in program.insts.iter().enumerate() {
        let holds_register = inst.ty.is_vector() || inst.ty.elem.is_float();
        if holds_register && !matches!(inst.op, Op::Const(_)) {
            change[index] += 1;
            change[last_use[index]] -= 1;
        }
    }
    let most_live = change
        .iter()
        .scan(0, |live, change| {
            Some(*{
                *live += change;
                live
            })
        })
        .max()
        .unwrap_or(0);
    slots += SPILL * (most_live - target.isa.registers as i32).max(0) as f32;
    let chain = ready.into_iter().fold(0.0, f32::max) * Target::SLOTS_PER_CYCLE;
    slots.max(chain * (slots / WINDOW).min(1.0))
}
