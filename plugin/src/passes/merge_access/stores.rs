//! Adjacent stores of the parts of one value, or of adjacent loads.

use super::Merger;
use super::run::{self, Access, Source};
use crate::bisect::allows_rewrite;
use rvtti_ffi::ir::{Builder, Value};

impl<'ir> Merger<'_, 'ir> {
    /// Returns what the replaced stores used.
    pub(super) fn merge_stores(&self) -> Vec<Value<'ir>> {
        let as_access = |at: Value<'ir>| Some(Access::new(at, self.origins.of(at.operand(0))?));
        let mut stores: Vec<_> = super::stores_in(self.block).filter_map(as_access).collect();
        stores.sort_by_cached_key(|store| self.rank(store.at));
        let mut unused = Vec::new();
        for adjacent in stores.chunk_by(run::is_followed_by) {
            let chunks = run::chunks(adjacent, |chunk, bytes| {
                let run = self.run(bytes).filter(|run| match run.source {
                    // Back ends merge constants, and vectorizers copy more than a word.
                    Source::Constant(_) => false,
                    Source::Memory(..) => run.reversed || self.is_last,
                    Source::Value(..) => true,
                })?;
                self.can_access(chunk[0].place, run.size).then_some(run)
            });
            let size = |index: usize| chunks[index].1.as_ref().map(|run| run.size);
            if self.keeps_strides && (0..chunks.len()).any(|index| size(index) != size(0)) {
                continue;
            }
            for (chunk, run) in chunks {
                let Some(run) = run else { continue };
                let stores: Vec<_> = chunk.iter().map(|store| store.at).collect();
                let Some(last) = self.gather(&stores) else {
                    let message = "stores not merged: what lies between them may use their memory";
                    self.missed(stores[0], message);
                    continue;
                };
                if !allows_rewrite(self.context, last) {
                    continue;
                }
                let (builder, place) = (Builder::before(last), chunk[0].place);
                builder.store(self.emit(&builder, &run), place.emit(&builder), place.alignment);
                let message = format_args!("{} stores merged into one", stores.len());
                self.context.remarks.passed(last, "MergedStores", message);
                for store in stores {
                    unused.extend(store.operands());
                    store.erase();
                }
            }
        }
        unused
    }
}
