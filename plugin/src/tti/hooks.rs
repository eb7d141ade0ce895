//! The hooks that are written in Rust. To add one, add an entry to [`WRITTEN`].

use super::facts::Facts;
use super::profile::{Base, Value};
use super::{Target, model};
use rvtti_ffi::tti::{Hook, Interest, Question};

/// Answers to some hooks. A profile's rules come first.
pub struct Written {
    /// No hook may be in two entries.
    pub hooks: &'static [Hook],
    /// Which passes get the answers.
    pub interest: Interest,
    /// Asked once for each target.
    pub applies: fn(&Target) -> bool,
    /// None leaves the answer as it is.
    pub answer: fn(&Target, &Question) -> Option<Value>,
}

/// Every written hook.
pub const WRITTEN: &[Written] = &[
    Written {
        hooks: model::HOOKS,
        // Other passes compare costs with fixed budgets, which are tuned for stock's numbers.
        interest: Interest::InVectorizers,
        applies: model::replaces_stock,
        answer: model::answer,
    },
    // Stock prices the shuffles that it really emits here, and the model could only guess them.
    Written {
        hooks: &[Hook::GetInterleavedMemoryOpCost],
        interest: Interest::InVectorizers,
        applies: model::replaces_stock,
        answer: |target, question| {
            let is_ruled = target.has_rule_for(&[Hook::GetShuffleCost, Hook::GetMemoryOpCost]);
            question.stock.filter(|_| !is_ruled).map(Value::Number)
        },
    },
    // Zen runs gathers and scatters from microcode, more slowly than one access a lane.
    Written {
        hooks: &[Hook::IsLegalMaskedGather, Hook::IsLegalMaskedScatter],
        interest: Interest::InVectorizers,
        applies: |target| {
            target.profile.base != Base::Stock && target.identity.tune.starts_with("znver")
        },
        answer: |_, _| Some(false.into()),
    },
    Written {
        hooks: &[Hook::IsLsrCostLess],
        interest: Interest::Always,
        applies: |target| {
            !target.profile.lsr_order.is_empty() && target.profile.is_for(target.identity.tune)
        },
        answer: |target, question| {
            let ranked = |terms: &[i32]| -> Vec<_> {
                target.profile.lsr_order.iter().map(|&term| terms[term].cast_unsigned()).collect()
            };
            let (first, second) = (ranked(question.list("c1")?), ranked(question.list("c2")?));
            (first != second).then(|| (first < second).into())
        },
    },
];

/// The code generator must hear the truth about these, so that it expands what it cannot select.
pub fn stays_stock_in_back_end(hook: Hook) -> bool {
    let prefixes = ["isLegalMasked", "forceScalarize", "hasConditionalLoadStore", "shouldExpand"];
    prefixes.iter().any(|prefix| hook.info().name.starts_with(prefix))
}
