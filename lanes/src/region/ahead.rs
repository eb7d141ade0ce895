//! Conditional loads of a struct's members, made unconditional by a test of its address.
//!
//! If the source always reads one member, the others cannot fault while they lie on its page.

use super::{Hints, Region};
use crate::graph::{Kind, Node, StreamId};
use crate::{IntTest, LaneOp};
use itertools::Itertools;

/// The bytes must be no more than this part of a page, or the test would fail too often.
const LARGEST_SHARE: i64 = 16;

impl Region {
    /// Assumes that risky loads lie on a page of `page` bytes that is read anyway, where that is likely.
    pub fn read_within_pages(&mut self, page: i64) {
        let risks = self.memory.risks(&self.graph).collect_vec();
        // A test that loads must not run ahead of a bounds check.
        let may_load = self.assumptions.is_empty();
        for run in risks.chunk_by(|a, b| a.stream == b.stream) {
            if !self.is_known_first(self.memory[run[0].stream].base, may_load) {
                continue;
            }
            self.read_within_page(run[0].stream, run[0].offset..run[run.len() - 1].end(), page);
        }
    }

    /// Whether a pointer is an input, or always loaded from a member of one.
    fn is_known_first(&self, pointer: Node, may_load: bool) -> bool {
        let Kind::Load { stream, .. } = self.graph[pointer].kind else { return true };
        let holder = &self.memory[stream];
        may_load
            && holder.form.terms.len() == 1
            && self.is_known_first(holder.base, false)
            && !self.memory.is_risky(&self.graph, pointer)
            && !self.memory.is_ahead(&self.graph, pointer)
    }

    fn read_within_page(
        &mut self,
        stream: StreamId,
        risky: std::ops::Range<i64>,
        page: i64,
    ) -> Option<()> {
        let anchor = self.memory.present_near(stream, risky.start)?;
        let span = risky.start.min(anchor.start)..risky.end.max(anchor.end);
        let is_member = self.memory[stream].form.terms.len() == 1 && span.start >= 0;
        (is_member && span.end - span.start <= page / LARGEST_SHARE).then_some(())?;
        let pointer = self.graph.origin_of(self.memory[stream].base);
        let (word, hints) = (self.elem(pointer).as_int(), Hints::default());
        let [back, mask, last] = [span.start, page - 1, page - (span.end - span.start)]
            .map(|number| self.constant(word, number as u64));
        let address = self.apply(LaneOp::PtrToInt, word, &[pointer], hints);
        let start = self.apply(LaneOp::Add, word, &[address, back], hints);
        let within = self.apply(LaneOp::And, word, &[start, mask], hints);
        let fits = self.apply(LaneOp::ICmp(IntTest::Ule), crate::Elem::I1, &[within, last], hints);
        self.assumptions.push(fits);
        self.memory.read_ahead(stream, span);
        Some(())
    }
}
