//! Puts the instructions that are used in order.
//!
//! A load comes before every store that followed any of its bytes' loads in the source, and stores
//! keep the order of their last bytes. So only reads after writes, and writes after writes, can
//! change places.

use super::builder::Builder;
use crate::graph::StreamId;
use crate::region::Memory;
use crate::target::Cost;
use crate::{Inst, Op, Program, Val};
use itertools::Itertools;
use rustc_hash::FxHashMap;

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
