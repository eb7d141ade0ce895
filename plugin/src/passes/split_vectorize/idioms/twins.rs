//! Merges loop-carried values that are always equal. A counter that a closure changes leaves two.

use super::super::Vectorizer;
use crate::bisect::allows_rewrite;
use itertools::Itertools;
use rvtti_ffi::ir::{Block, Opcode, Value};

/// More `phi`s than this are no idiom's, and are not compared.
const MOST_PHIS: usize = 6;

/// The twins of a loop are `phi`s of its header, and `phi`s that give their next values.
fn twins<'ir>(a: Value<'ir>, b: Value<'ir>) -> Option<[(Value<'ir>, Value<'ir>); 2]> {
    let differences = |a: Value<'ir>, b: Value<'ir>| {
        let pairs = a.incoming().filter_map(move |(own, from)| Some((own, b.incoming_from(from)?)));
        pairs.filter(|pair| pair.0 != pair.1).unique()
    };
    let (next, other) = differences(a, b).exactly_one().ok()?;
    let are_alike = [next, other].iter().all(|value| value.opcode() == Some(Opcode::LLVMPHI))
        && next.block() == other.block()
        && next.block() != a.block()
        && differences(next, other).all(|pair| pair == (a, b));
    are_alike.then_some([(a, b), (next, other)])
}

impl<'ir> Vectorizer<'_, 'ir> {
    pub(super) fn merge_twins(&mut self, header: Block<'ir>) {
        let phis = header.phis().take(MOST_PHIS).collect_vec();
        if let Some(pairs) = phis.into_iter().tuple_combinations().find_map(|(a, b)| twins(a, b))
            && allows_rewrite(self.context, pairs[0].0)
        {
            for (copy, kept) in pairs {
                copy.replace_uses_with(kept);
                copy.erase();
            }
            self.finish_rewrite();
        }
    }
}
