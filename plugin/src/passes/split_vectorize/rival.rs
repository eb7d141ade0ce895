//! The price of what stock's vectorizers make of a region: they run on a copy, whose instructions
//! are then priced as a plan's are, each by how often it runs when all run-time checks pass.

use super::Vectorizer;
use super::loops::OVERHEAD;
use super::operations::{operation_of, ty_of};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use rvtti_ffi::flow::Loop;
use rvtti_ffi::ir::{Block, Function, Opcode, Value};
use rvtti_ffi::scratch::Part;
use rvtti_lanes::target::{Operand, Query, Target};
use rvtti_lanes::{Across, Elem, LaneOp, Op, Ty};

/// The slots that a branch on data loses, on average, when it is mispredicted now and then.
const BRANCH: f32 = 6.0;

/// How often a branch on data skips the work that it guards.
const SKIPPED: f32 = 0.3;

/// What `default<O3>` runs from its vectorizers on.
fn stock_passes(vectorizer: &Vectorizer, widens: bool, unrolls: bool) -> String {
    const COMBINE: &str = "instcombine<no-verify-fixpoint>";
    let pipeline = vectorizer.context.pipeline;
    let passes = [
        (pipeline.loop_vectorize && widens, "loop-vectorize"),
        (true, COMBINE),
        (true, "simplifycfg<hoist-common-insts;sink-common-insts;no-keep-loops>"),
        (pipeline.slp_vectorize, "slp-vectorizer"),
        (true, "vector-combine"),
        (unrolls, "loop-unroll<no-runtime;no-partial;O3>,sroa"),
        (true, COMBINE),
        (true, "loop-mssa(licm)"),
    ];
    passes.iter().filter(|pass| pass.0).map(|pass| pass.1).join(",")
}

pub fn price_blocks(vectorizer: &Vectorizer, part: &Part) -> f32 {
    let scratch = vectorizer.context.scratch(part, &stock_passes(vectorizer, true, true));
    Pricer { vectorizer }.blocks(scratch.function(), None)
}

/// The price of one trip of the loop that `part` is. Unless stock `widens` it, each trip runs alone.
pub fn price_trip(vectorizer: &Vectorizer, part: &Part, widens: bool) -> f32 {
    let (context, scratch) = (
        vectorizer.context,
        vectorizer.context.scratch(part, &stock_passes(vectorizer, widens, false)),
    );
    let cycles =
        scratch.function().blocks_in_order().into_iter().filter_map(|block| context.loop_of(block));
    let pricer = Pricer { vectorizer };
    let Some(cycle) = { cycles }.find(|cycle| cycle.parent().is_none()) else {
        let trips =
            part.first.block().and_then(|header| context.constant_trips(context.loop_of(header)?));
        return pricer.blocks(scratch.function(), None) / trips.unwrap_or(1) as f32;
    };
    // A vector loop counts the original's trips, from zero.
    let stride = |phi: Value| {
        let mut steps = phi
            .incoming()
            .map(|entry| entry.0)
            .filter(|next| next.opcode() == Some(Opcode::LLVMAdd));
        steps.find_map(|next| next.operand(1).as_int().filter(|_| next.operand(0) == phi))
    };
    let trips = cycle
        .option("llvm.loop.isvectorized")
        .map_or(Some(1), |_| cycle.header().phis().find_map(stride));
    // A loop of scalable vectors has no fixed stride and needs no tail, and is left as it is.
    trips.map_or(0.0, |trips| pricer.blocks(scratch.function(), Some(cycle)) / trips as f32)
}

struct Pricer<'a, 'ir> {
    vectorizer: &'a Vectorizer<'a, 'ir>,
}

fn has_vectors(block: Block) -> bool {
    block.instructions().any(|instruction| instruction.ty().as_vector().is_some())
}

impl Pricer<'_, '_> {
    /// The price of one run of a function, or of one trip of one of its loops.
    fn blocks(&self, function: Function, only: Option<Loop>) -> f32 {
        let context = self.vectorizer.context;
        let order = function
            .blocks_in_order()
            .into_iter()
            .filter(|&block| only.is_none_or(|only| only.contains(block)))
            .collect_vec();
        let vectorized = order.iter().copied().filter(|&block| {
            has_vectors(block)
                && context
                    .loop_of(block)
                    .is_none_or(|cycle| cycle.option("llvm.loop.isvectorized").is_some())
        });
        let vectorized = vectorized.collect_vec();
        let trips = |cycle: Loop| {
            context.constant_trips(cycle).filter(|_| Some(cycle) != only).unwrap_or(1) as f32
        };
        let mut runs = FxHashMap::from_iter([(order[0], 1.0)]);
        let mut total = 0.0;
        for &block in &order {
            let cycle = context.loop_of(block);
            let own = runs.get(&block).copied().unwrap_or(0.0)
                * cycle.filter(|cycle| cycle.header() == block).map_or(1.0, trips);
            let leaves = |next: &Block| cycle.is_some_and(|cycle| !cycle.contains(*next));
            let is_back = |next: &Block| cycle.is_some_and(|cycle| cycle.header() == *next);
            let is_check = |next: &Block| {
                next.predecessors().count() == 1
                    && vectorized.iter().any(|&vector| context.dominates(*next, vector))
            };
            let successors = block.successors().collect_vec();
            let mut branch = 0.0;
            let shares = match &successors[..] {
                [a, b] if is_back(a) || is_back(b) || leaves(a) || leaves(b) => {
                    branch = OVERHEAD / 2.0;
                    let is_latch = is_back(a) || is_back(b);
                    [a, b].map(|next| {
                        if leaves(next) {
                            f32::from(is_latch) / cycle.map_or(1.0, trips)
                        } else {
                            f32::from(!is_back(next))
                        }
                    })
                }
                [a, b] if is_check(a) != is_check(b) => {
                    [a, b].map(|next| f32::from(is_check(next)))
                }
                [a, b] if is_exit(*a) != is_exit(*b) => {
                    [a, b].map(|next| f32::from(!is_exit(*next)))
                }
                [a, b] => {
                    branch = BRANCH;
                    let is_skip = |next: &Block| context.post_dominator(block) == Some(*next);
                    let share = |own, other| match (is_skip(own), is_skip(other)) {
                        (true, false) => SKIPPED,
                        (false, true) => 1.0 - SKIPPED,
                        _ => 0.5,
                    };
                    [share(a, b), share(b, a)]
                }
                _ => [1.0; 2],
            };
            successors
                .iter()
                .zip(shares)
                .for_each(|(&next, share)| *runs.entry(next).or_default() += own * share);
            let slots = |target: Target| {
                block
                    .instructions()
                    .filter_map(|instruction| slots_of(target, instruction))
                    .sum::<f32>()
                    + spills_of(target, block)
            };
            total += own
                * (branch
                    + if own > 0.0 { self.vectorizer.machine.with_target(slots) } else { 0.0 });
        }
        total
    }
}

/// The spills of a block that computes in floating point, whose scalars hold vector registers too.
fn spills_of(target: Target, block: Block) -> f32 {
    let (module, places): (_, FxHashMap<_, _>) =
        (block.function().module(), block.instructions().zip(0..).collect());
    let floats = block
        .instructions()
        .filter(|value| ty_of(value.ty(), module).is_some_and(|ty| ty.elem.is_float()));
    target.spills(floats.map(|value| {
        let own = places[&value];
        own..value.users().filter_map(|user| places.get(&user).copied()).fold(own, usize::max)
    }))
}

/// Whether a block does nothing but leave, as the copy's side exit does.
fn is_exit(block: Block) -> bool {
    block.instructions().nth(1).is_none() && block.successors().next().is_none()
}

/// The price of a shuffle in which the back end may see a regular pattern, as the loop vectorizer's
/// are. It then shares steps between registers, and crosses their blocks only once.
fn as_interleaving(target: Target, op: &Op, source: Ty) -> Option<f32> {
    let Op::Shuffle(mask) = op else { return None };
    let lanes = (target.isa.register_bytes / source.elem.bytes()).max(1);
    let is_regular = (1..=4).any(|period| {
        let steps = mask.iter().zip(mask.iter().skip(period));
        mask.len() > 2 * period
            && steps.map(|(a, b)| Some(b.as_ref()?.wrapping_sub((*a)?))).all_equal()
    });
    let registers = mask.chunks(lanes).map(|picks| {
        let sources =
            picks.iter().flatten().map(|pick| pick / lanes).unique().count().max(2) as f32;
        // It knows more than two sources only for the narrowest and the widest lanes.
        (is_regular && (sources == 2.0 || matches!(source.elem.bytes(), 1 | 8)))
            .then(|| if mask.len() > lanes { 1.2 + 1.2 * sources.log2() } else { 1.3 * sources })
    });
    registers.sum()
}

fn slots_of(target: Target, instruction: Value) -> Option<f32> {
    let module = instruction.block()?.function().module();
    let ty = |value: Value| ty_of(value.ty(), module);
    let mut operands = instruction.operands().take(3).collect_vec();
    let mut result = ty(instruction);
    let lane_of = |value: Value| value.as_int().map(|lane| lane as usize).or(Some(1));
    let op = match (instruction.opcode()?, instruction.intrinsic()) {
        (Opcode::LLVMLoad, _) => Op::Load { align: instruction.alignment() },
        (Opcode::LLVMStore, _) => {
            result = ty(operands[0]).filter(|_| instruction.is_simple_access());
            Op::Store { align: instruction.alignment() }
        }
        (Opcode::LLVMGetElementPtr, _) => Op::Offset,
        (Opcode::LLVMShuffleVector, _) => {
            operands.retain(|operand| !operand.is_undefined());
            Op::Shuffle(
                instruction.shuffle_mask()?.into_iter().map(|lane| lane.try_into().ok()).collect(),
            )
        }
        // A lane can be stored straight from its register.
        (Opcode::LLVMExtractElement, _)
            if instruction.users().all(|user| user.opcode() == Some(Opcode::LLVMStore)) =>
        {
            return Some(0.6);
        }
        (Opcode::LLVMExtractElement, _) => Op::Shuffle([lane_of(operands.pop()?)].into()),
        (Opcode::LLVMInsertElement, _) => {
            let (at, lanes) = (lane_of(operands.pop()?)?, result?.lanes);
            let kept = |lane: usize| Some(lane).filter(|_| !operands[0].is_undefined());
            return Some(if at == 0 && kept(0).is_none() {
                0.5
            } else {
                1.0 + f32::from(at * result?.elem.bytes() >= 16 && lanes > 1) * 0.5
            });
        }
        (_, Some(name)) if name.starts_with("llvm.vector.reduce.") => {
            operands.pop();
            Op::Across(Across::Reduce(LaneOp::Add))
        }
        (_, Some("llvm.masked.gather" | "llvm.masked.scatter")) => {
            return Some(2.5 * operands[0].ty().as_vector()?.1 as f32);
        }
        (_, Some("llvm.masked.load" | "llvm.masked.store")) => return Some(4.0),
        (_, Some("llvm.memcpy" | "llvm.memset" | "llvm.memmove")) => {
            return Some(
                2.0 * operands[2].as_int()?.div_ceil(target.isa.register_bytes as u64) as f32,
            );
        }
        _ => {
            let (op, own) = operation_of(instruction)?;
            operands = own.to_vec();
            Op::Lane(op)
        }
    };
    let last = *operands.last()?;
    let is_uniform = |value: Value| {
        let lanes = value.ty().as_vector().map_or(0, |vector| vector.1);
        value.shuffle_mask().map_or(
            value.is_constant() && (0..lanes).map(|lane| value.constant_lane(lane)).all_equal(),
            |mask| mask.iter().all_equal(),
        )
    };
    let operand = match (last.is_constant(), is_uniform(last), last.opcode()) {
        (true, true, _) => Operand::UniformConstant,
        (true, false, _) => Operand::Constant,
        (_, true, _) => Operand::Uniform,
        (.., Some(Opcode::LLVMLoad)) => Operand::Loaded,
        _ => Operand::Varying,
    };
    let (result, first) = (result?, ty(operands[0])?);
    // A vector of bits is as wide as what was compared.
    let is_mask_logic = result.elem == Elem::I1 && first.elem == Elem::I1;
    Some(if is_mask_logic {
        1.0
    } else {
        let slots =
            target.price(Query { op: &op, ty: result, first, last: ty(last)?, operand }).slots;
        slots.min(as_interleaving(target, &op, first).unwrap_or(slots))
    })
}
