//! Keeps poison out of the lanes that count.
//!
//! Lanes that are not wanted are left as poison, and loads take in bytes that the source does not
//! read. Where such a lane is seen as part of a wider one that is wanted, it would spoil the whole.

use super::Lowered;
use crate::region::Memory;
use crate::{Across, Op, Program};
use itertools::Itertools;

/// Gives each wanted lane without a value that of the nearest lane that has one.
fn fill<T: Copy + Default>(lanes: &mut [Option<T>], wanted: &[usize]) {
    for &at in wanted {
        let known = lanes.iter().enumerate().filter_map(|(other, lane)| Some((other, (*lane)?)));
        let nearest = known.min_by_key(|known| known.0.abs_diff(at));
        lanes[at] = Some(nearest.map_or(T::default(), |known| known.1));
    }
}

impl Lowered {
    /// The program, with a value in every lane that a store or an output depends on.
    pub fn finish(self, memory: &Memory) -> Program {
        let Self { mut program, touches, .. } = self;
        let types = program.insts.iter().map(|inst| inst.ty).collect_vec();
        let mut is_wanted = types.iter().map(|ty| vec![false; ty.lanes]).collect_vec();
        program.outputs.iter().for_each(|output| is_wanted[output.index()].fill(true));
        for (index, inst) in program.insts.iter_mut().enumerate().rev() {
            let is_masked_load = matches!((&inst.op, inst.args.len()), (Op::Load { .. }, 2));
            let needs_all = is_masked_load || matches!(inst.op, Op::Store { .. });
            let wanted = is_wanted[index].iter().positions(|&is| is || needs_all).collect_vec();
            match &mut inst.op {
                Op::Const(lanes) => fill(lanes, &wanted),
                Op::Shuffle(mask) => fill(mask, &wanted),
                _ => {}
            }
            let (mut before, own) = (0, inst.ty.lanes);
            for (position, arg) in inst.args.iter().enumerate() {
                let count = types[arg.index()].lanes;
                for &at in &wanted {
                    let lanes = match &inst.op {
                        Op::Shuffle(mask) => mask[at]
                            .and_then(|pick| pick.checked_sub(before))
                            .map_or(0..0, |lane| lane.min(count)..(lane + 1).min(count)),
                        Op::Across(Across::Narrow { .. }) => {
                            let block = 16 / types[arg.index()].elem.bytes();
                            let lane = at / (2 * block) * block + at % block;
                            lane..lane + usize::from(at / block % 2 == position)
                        }
                        _ => at * count / own..((at + 1) * count).div_ceil(own),
                    };
                    is_wanted[arg.index()][lanes].fill(true);
                }
                before += count;
            }
        }
        let strays = touches.iter().filter(|touch| {
            let size = types[touch.at.index()].elem.bytes();
            let bytes = (touch.start..touch.end).enumerate();
            let mut wanted = bytes.filter(|byte| is_wanted[touch.at.index()][byte.0 / size]);
            !touch.is_store
                && wanted.any(|(_, at)| memory.first_read(touch.stream, at..at + 1).is_none())
        });
        let ahead = touches.iter().filter(|touch| {
            let span = &memory[touch.stream].ahead;
            !touch.is_store && touch.start.max(span.start) < touch.end.min(span.end)
        });
        program.ahead = ahead.map(|touch| touch.at).collect();
        program.frozen = strays.map(|touch| touch.at).collect();
        program
    }
}
