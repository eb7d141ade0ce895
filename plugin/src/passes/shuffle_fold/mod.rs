//! `rvtti-shuffle-fold`: removes and merges shuffles, and undoes two that the optimizer makes worse.
//!
//! ```text
//! reverse(reverse(a) + reverse(b))   =>   a + b
//! ```
//!
//! It runs last, so that the optimizer cannot rewrite what it leaves.

mod fold;
mod lanes;
mod masks;
mod unpack;

use crate::bisect::allows_rewrite;
use rvtti_ffi::ir::{Block, Function, Opcode, Value};
use rvtti_ffi::pass::{Pass, PassContext, Run};
use std::collections::{HashMap, HashSet};

pub const PASS: Pass = Pass {
    name: c"rvtti-shuffle-fold",
    runs_at: super::last_before_codegen,
    run: Run::Function(run),
};

fn run<'ir>(function: Function<'ir>, context: &PassContext) -> bool {
    let register_bits = 8 * context.vector_bytes(function) as u32;
    if register_bits < 64 || !function.module().is_little_endian() {
        return false;
    }
    let triple = function.module().triple();
    let has = |feature| triple.starts_with("x86_64") && context.has_feature(function, feature);
    // AVX-512 and XOP have one instruction for a shuffle of two sources.
    let shares_unpacks = has("ssse3") && !has("avx512bw") && !has("xop");
    let has_wide_masks = triple.starts_with("aarch64")
        || triple.starts_with("arm64")
        || has("sse2") && !has("avx512f");

    let mut changed = false;
    for block in function.blocks().filter(|&block| !shuffles(block).is_empty()) {
        let mut replace = |old: Value<'ir>, new, unused: &mut Vec<_>| {
            old.replace_uses_with(new);
            unused.push(old);
            changed = true;
        };
        let (mut unused, mut dead) = (Vec::new(), HashSet::new());
        for root in shuffles(block).into_iter().rev() {
            if !dead.contains(&root)
                && let Some((value, dying)) = fold::fold(root, register_bits)
                && allows_rewrite(context, root)
            {
                context.remarks.passed(root, "Folded", "shuffle folded into its operands");
                replace(root, value, &mut unused);
                dead.extend(dying);
            }
        }
        Value::sweep(std::mem::take(&mut unused));

        let mut unpaired = HashMap::new();
        for shuffle in shuffles(block) {
            if has_wide_masks
                && let Some(replacements) = masks::widen(shuffle)
                && allows_rewrite(context, shuffle)
            {
                context.remarks.passed(
                    shuffle,
                    "WidenedMask",
                    "comparison shuffled at its own width",
                );
                replacements.into_iter().for_each(|(old, new)| replace(old, new, &mut unused));
            } else if shares_unpacks {
                let operands = (shuffle.operand(0), shuffle.operand(1));
                let Some(earlier) = unpaired.insert(operands, shuffle) else { continue };
                let pair = [earlier, shuffle];
                let shared = unpack::share(pair, has("avx2"));
                let shared = shared.filter(|_| allows_rewrite(context, shuffle));
                for (old, new) in pair.into_iter().zip(shared.into_iter().flatten()) {
                    context.remarks.passed(
                        old,
                        "SharedShuffles",
                        "byte shuffles shared by two results",
                    );
                    replace(old, new, &mut unused);
                    unpaired.remove(&operands);
                }
            }
        }
        Value::sweep(unused);
    }
    changed
}

fn shuffles(block: Block) -> Vec<Value> {
    block.instructions().filter(|at| at.opcode() == Some(Opcode::LLVMShuffleVector)).collect()
}
