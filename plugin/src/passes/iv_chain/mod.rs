//! `rvtti-iv-chain`: makes strided addresses cheap.
//!
//! - [`rows`] chains accesses that are a run-time stride apart, in loops and straight-line code.
//! - [`pointers`] keeps or makes pointer induction variables.
//!
//! Stock's strength reduction runs afterwards, in the back end, and is usually right. So each
//! rewrite is for a shape on which it is not.

mod groups;
mod pointers;
mod polynomial;
mod rows;

use polynomial::Tracer;
use rvtti_ffi::flow;
use rvtti_ffi::ir::{Block, Function, Opcode, Value};
use rvtti_ffi::pass::{Pass, PassContext, Run};

pub const PASS: Pass =
    Pass { name: c"rvtti-iv-chain", runs_at: super::last_before_codegen, run: Run::Function(run) };

/// What a 64-bit target's addresses can hold.
#[derive(Clone, Copy)]
struct Machine {
    /// How many rows can be reached from one pointer with no further instruction.
    span: i64,
    /// Whether an address takes a base, a scaled index and a constant all at once.
    has_full_addressing: bool,
    has_post_increment: bool,
    /// How many registers a loop can give to addresses.
    spare_registers: usize,
}

impl Machine {
    fn of(triple: &str) -> Option<Self> {
        let (span, has_full_addressing, has_post_increment, spare_registers) =
            match triple.split('-').next()? {
                "x86_64" => (4, true, false, 7),
                "aarch64" | "arm64" => (2, false, true, 24),
                "riscv64" => (1, false, false, 24),
                _ => return None,
            };
        Some(Self { span, has_full_addressing, has_post_increment, spare_registers })
    }
}

/// A loop that is entered from one block.
#[derive(Clone, Copy)]
struct Loop<'a, 'ir> {
    cycle: flow::Loop<'ir>,
    entry: Block<'ir>,
    context: &'a PassContext,
}

impl<'a, 'ir> Loop<'a, 'ir> {
    fn new(cycle: flow::Loop<'ir>, context: &'a PassContext) -> Option<Self> {
        let mut entries = cycle.header().predecessors().filter(|&from| !cycle.contains(from));
        let entry = entries.next().filter(|_| entries.next().is_none())?;
        (entry.terminator().opcode()? == Opcode::LLVMBr).then_some(Self { cycle, entry, context })
    }

    /// Whether `value` may change from trip to trip.
    fn defines(self, value: Value<'ir>) -> bool {
        value.block().is_some_and(|block| self.cycle.contains(block))
    }
}

fn run(function: Function, context: &PassContext) -> bool {
    let module = function.module();
    let Some(machine) = Machine::of(module.triple()) else { return false };
    if module.pointer_bits() != 64 || !super::may_grow_and_reshape_accesses(function) {
        return false;
    }
    let mut tracer = Tracer::new(module);
    let (mut unused, mut loops) = (Vec::new(), Vec::new());
    for block in function.blocks_in_order() {
        let around = match context.loop_of(block).map(|cycle| Loop::new(cycle, context)) {
            Some(None) => continue,
            around => around.flatten(),
        };
        loops.extend(around.filter(|around| around.cycle.header() == block));
        unused.extend(rows::Chainer { machine, context, around }.run(block, &mut tracer));
    }
    let mut changed = !unused.is_empty();
    Value::sweep(std::mem::take(&mut unused));
    for around in loops {
        for phi in around.cycle.header().phis().collect::<Vec<_>>() {
            if machine.has_post_increment {
                changed |= pointers::keep_pointer(phi, around).is_some();
            } else if machine.span == 1 {
                unused.extend(pointers::bump_pointers(phi, around).into_iter().flatten());
            }
        }
    }
    changed |= !unused.is_empty();
    Value::sweep(unused);
    changed
}
