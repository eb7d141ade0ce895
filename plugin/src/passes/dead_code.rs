//! What a rewrite saves: the instructions that it would leave unused.

use rvtti_ffi::ir::{Opcode, Value};
use std::collections::HashMap;

/// `replaced`, and every instruction that serves only them and that `is_removable` admits.
pub fn dying_with<'ir>(
    replaced: &[Value<'ir>],
    is_removable: impl Fn(Value<'ir>) -> bool,
) -> Vec<Value<'ir>> {
    let mut dying = replaced.to_vec();
    // Those that are replaced are dead already, however many uses they lose.
    let mut lost_uses: HashMap<_, _> = replaced.iter().map(|&value| (value, None)).collect();
    let mut next = 0;
    while let Some(&user) = dying.get(next) {
        next += 1;
        let is_candidate = |operand: &Value<'ir>| {
            operand.opcode().is_some_and(|found| found != Opcode::LLVMPHI) && is_removable(*operand)
        };
        for operand in user.operands().filter(is_candidate) {
            if let Some(lost) = lost_uses.entry(operand).or_insert(Some(0)) {
                *lost += 1;
                if operand.users().nth(*lost).is_none() {
                    dying.push(operand);
                }
            }
        }
    }
    dying
}
