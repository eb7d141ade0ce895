//! `rvtti-memcpy-pad`: makes short copies and fills cheap.
//!
//! - [`pad`] rounds up a stack object and the constant that initialises it.
//! - [`short`] expands odd-size moves, and copies whose length is small but not constant.

mod pad;
mod short;

use crate::bisect::allows_rewrite;
use rvtti_ffi::ir::{Function, Module, Value};
use rvtti_ffi::pass::{Pass, PassContext, Run};

pub const PASS: Pass =
    Pass { name: c"rvtti-memcpy-pad", runs_at: super::last_before_codegen, run: Run::Module(run) };

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Copy,
    Move,
    Fill,
}

/// A `memcpy`, `memmove` or `memset` that is not volatile, in the default address space.
#[derive(Clone, Copy)]
struct Transfer<'ir> {
    call: Value<'ir>,
    kind: Kind,
}

impl<'ir> Transfer<'ir> {
    const TARGET: usize = 0;
    /// A pointer, or the byte to fill with.
    const SOURCE: usize = 1;
    const LENGTH: usize = 2;
    const VOLATILE: usize = 3;

    fn of(call: Value<'ir>) -> Option<Self> {
        let kind = match call.intrinsic()? {
            "llvm.memcpy" => Kind::Copy,
            "llvm.memmove" => Kind::Move,
            "llvm.memset" => Kind::Fill,
            _ => return None,
        };
        let is_plain = |index| call.operand(index).ty() == call.ty().context().pointer();
        let is_ordinary = is_plain(Self::TARGET)
            && (kind == Kind::Fill || is_plain(Self::SOURCE))
            && call.operand(Self::LENGTH).ty().int_bits()? <= 64
            && call.operand(Self::VOLATILE).is_null();
        is_ordinary.then_some(Self { call, kind })
    }

    fn target(self) -> Value<'ir> {
        self.call.operand(Self::TARGET)
    }

    fn source(self) -> Value<'ir> {
        self.call.operand(Self::SOURCE)
    }

    fn length(self) -> Value<'ir> {
        self.call.operand(Self::LENGTH)
    }
}

fn run(module: Module, context: &PassContext) -> bool {
    let is_open = |function: &Function| {
        !function.has_attribute("optnone") && super::may_grow_and_reshape_accesses(*function)
    };
    let mut constants = pad::Constants::default();
    let mut changed = false;
    for function in module.functions().filter(is_open) {
        let mut shortened = Vec::new();
        let transfers: Vec<_> = function.instructions().filter_map(Transfer::of).collect();
        if transfers.is_empty() {
            continue;
        }
        let padder = pad::Padder::new(function, context);
        let expander = short::Expander::new(function, context);
        let mut padded = Vec::new();
        for transfer in transfers {
            match padder.plan(transfer) {
                Some(plan) => padded.push(plan),
                None => shortened.extend(expander.plan(transfer)),
            }
        }
        changed |= !padded.is_empty() || !shortened.is_empty();
        let is_allowed = |transfer: Transfer| allows_rewrite(context, transfer.call);
        padded.retain(|plan| is_allowed(plan.transfer));
        shortened.retain(|plan| is_allowed(plan.transfer));
        padded.into_iter().for_each(|plan| padder.apply(plan, &mut constants));
        // Last first, so that splitting a block moves each instruction once.
        shortened.into_iter().rev().for_each(|plan| expander.apply(plan));
    }
    constants.erase_replaced();
    changed
}
