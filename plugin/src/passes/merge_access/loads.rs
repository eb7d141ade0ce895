//! An integer that is put together from adjacent loads.

use super::bytes::{self, Byte, ZERO};
use super::run::{Run, Source};
use super::{Merger, Rewrite, terms};
use rvtti_ffi::ir::{Builder, Opcode, Value};

impl<'ir> Merger<'_, 'ir> {
    /// `root` is an `or`, `add` or `xor`. Terms that overlap the loaded bytes are applied afterwards.
    pub(super) fn merge_loads(&self, root: Value<'ir>) -> Option<Rewrite<'ir>> {
        let opcode = root.opcode()?;
        // Where bytes do not overlap, the three operations are the same.
        let is_link = |at: Value<'ir>| at.opcode() == Some(opcode) && !self.origins.is_traced(at);
        let (mut assembled, mut others) = (vec![ZERO; bytes::size_of(root)?], Vec::new());
        for term in terms(root, |at| is_link(at).then(|| [at.operand(0), at.operand(1)])) {
            let bytes = self.origins.of(term)?;
            let has_a_gap = term == root || bytes.contains(&ZERO);
            let is_part = has_a_gap && bytes.iter().any(|byte| byte.load().is_some());
            match bytes::overlay(&assembled, &bytes).filter(|_| is_part) {
                Some(both) => assembled = both,
                None => others.push(term),
            }
        }
        let runs = self.cover(&assembled)?;
        let merged = runs.iter().filter(|(_, run)| run.merges_loads());
        let kept: Vec<_> = runs.iter().filter_map(|(_, run)| run.value()).collect();
        let sizes: Vec<_> = merged.map(|(_, run)| run.size).collect();
        let is_uneven = sizes.iter().any(|&size| size != sizes[0])
            || kept.iter().any(|value| value.is_simple_access());
        if sizes.is_empty() || self.keeps_strides && is_uneven {
            return None;
        }
        let cost_of = |(start, run): &(usize, Run)| {
            let is_cut = |value| bytes::size_of(value) > Some(run.size);
            run.cost() + usize::from(*start > 0) + usize::from(run.value().is_some_and(is_cut))
        };
        let cost = runs.iter().map(cost_of).sum::<usize>() + runs.len() + others.len() - 1;
        let dying = self.saving(root, &[kept, others.clone()].concat(), cost)?;

        let builder = Builder::before(root);
        let position = |(start, run): &(usize, Run<'ir>)| {
            let wide = builder.cast(Opcode::LLVMZExt, self.emit(&builder, run), root.ty());
            let bits = root.ty().constant(8 * *start as u64);
            if *start == 0 { wide } else { builder.binary(Opcode::LLVMShl, wide, bits) }
        };
        let whole =
            runs.iter().map(position).reduce(|a, b| builder.binary(Opcode::LLVMOr, a, b))?;
        let value = others.into_iter().fold(whole, |sum, term| builder.binary(opcode, sum, term));
        self.context.remarks.passed(root, "MergedLoads", "adjacent loads merged");
        Some(Rewrite { value, dying })
    }

    /// The longest runs that make up `bytes`, without the zeros, each with its first byte's index.
    fn cover(&self, bytes: &[Byte<'ir>]) -> Option<Vec<(usize, Run<'ir>)>> {
        bytes.iter().filter_map(|byte| byte.load()).nth(1)?;
        let (mut runs, mut start) = (Vec::new(), 0);
        while start < bytes.len() {
            let run =
                (start + 1..=bytes.len()).rev().find_map(|end| self.run(&bytes[start..end]))?;
            let size = run.size;
            if !matches!(run.source, Source::Constant(0)) {
                runs.push((start, run));
            }
            start += size;
        }
        Some(runs)
    }
}
