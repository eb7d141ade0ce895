//! Vectorizes straight-line regions, constant-trip loops within them included.

use super::emit::Emitter;
use super::lift::{Lifted, Reach, Walked, lift_blocks};
use super::{DONE, Vectorizer, rival};
use crate::bisect::allows_rewrite;
use itertools::Itertools;
use rvtti_ffi::ir::{Block, Builder, Opcode, Value};
use rvtti_ffi::scratch::{End, Part};
use rvtti_lanes::{Declined, Elem, Plan, Role};
use std::cell::OnceCell;

/// A plan must cost less than this share of what stock's code does, less a fixed amount.
const REQUIRED_SHARE: f32 = 0.92;
const REQUIRED_SLOTS: f32 = 3.0;

/// The same with gated stores, which cost as much where branches would skip them all.
const REQUIRED_SHARE_WITH_GATES: f32 = 0.65;
const REQUIRED_SLOTS_WITH_GATES: f32 = 20.0;

/// What a region may cost, as a share of stock's code, when its inputs are larger than was bet.
const MOST_FOR_A_LOST_BET: f32 = 1.1;

/// Instructions that must stay at the start of their block.
fn is_pinned(instruction: Value) -> bool {
    use Opcode::*;
    matches!(instruction.opcode(), Some(LLVMPHI | LLVMAlloca | LLVMLandingPad))
        || matches!(
            instruction.intrinsic(),
            Some("llvm.localescape" | "llvm.experimental.convergence.entry")
        )
}

impl<'ir> Vectorizer<'_, 'ir> {
    /// Tries the regions that start in `block`.
    pub(super) fn try_blocks(&mut self, block: Block<'ir>) {
        if self.covered.contains(&block) || !self.context.pipeline.slp_vectorize {
            return;
        }
        // Splitting a block ahead of a stack object would make that a dynamic one.
        let after_pinned = || {
            block
                .instructions()
                .filter(|&instruction| is_pinned(instruction))
                .last()
                .map_or(block.instructions().next(), Value::next)
        };
        let mut position = self.resume.remove(&block).or_else(after_pinned);
        while let Some(first) = position.filter(|_| self.rewrites < super::MOST_REWRITES) {
            let block = first.block().expect("an instruction");
            let reach = if self.piecemeal.contains(&block) { Reach::Piece } else { Reach::All };
            let Walked { end, mut blocks, lifted, other_stride } =
                lift_blocks(self, first, reach, None);
            let shared = blocks.pop_if(|last| !self.context.dominates(block, *last));
            let outcome = lifted.map_or(Err(Declined::NothingAlike), |lifted| {
                let turned =
                    other_stride.map(|stride| lift_blocks(self, first, reach, Some(stride)));
                let turned =
                    turned.filter(|turned| turned.end == end).and_then(|turned| turned.lifted);
                let turned = turned.filter(|turned| {
                    (&turned.outputs, &turned.hoisted) == (&lifted.outputs, &lifted.hoisted)
                });
                self.try_region(
                    first,
                    end,
                    &[lifted].into_iter().chain(turned).collect_vec(),
                    shared,
                )
            });
            if outcome.is_err_and(|declined| declined != Declined::NothingAlike) && blocks.len() > 1
            {
                if reach == Reach::All {
                    self.piecemeal.extend(blocks);
                    continue;
                }
                return;
            }
            let End::Before(last) = end else { return self.covered.extend(blocks) };
            let last_block = last.block().expect("an instruction");
            if let Some(shared) = shared {
                if shared != last_block {
                    self.resume.entry(shared).or_insert(last);
                }
                return self.covered.extend(blocks);
            }
            // What ended the region may start one, if it is the way into a loop.
            position = if last != first && last == last_block.terminator() {
                Some(last)
            } else {
                last.next()
            };
            if blocks.len() > 1 {
                self.covered.extend(blocks.iter().copied());
            }
            if position == Some(last) && reach == Reach::All {
                return;
            }
        }
    }

    /// The confirmed plans for one version of a region that beat the price of `stock`.
    fn plans_for(
        &self,
        lifted: &Lifted<'ir>,
        at: Value<'ir>,
        stock: &dyn Fn() -> f32,
    ) -> Result<Vec<Plan>, Declined> {
        let plain = self.plan(lifted, Role::Block);
        let bold = self.bold_plan(lifted, Role::Block, plain.as_ref());
        if let (None, &Err(declined)) = (&bold, &plain) {
            self.report(at, declined);
            return Err(declined);
        }
        let stock = stock();
        let mut plans = bold.into_iter().chain(plain.ok()).collect_vec();
        let least = plans[0].slots;
        plans.retain(|plan| match plan.program.has_gated_stores() {
            true => plan.slots < REQUIRED_SHARE_WITH_GATES * stock - REQUIRED_SLOTS_WITH_GATES,
            false => plan.slots < REQUIRED_SHARE * stock - REQUIRED_SLOTS,
        });
        // A bet that is lost must still not cost much more than stock's code.
        if let [first, rest @ ..] = &plans[..]
            && !first.narrowed.is_empty()
            && first.guard_slots + rest.first().map_or(stock, |plain| plain.slots)
                > MOST_FOR_A_LOST_BET * stock
        {
            plans.remove(0);
        }
        if plans.is_empty() {
            self.report_rival(at, least, stock);
            return Ok(plans);
        }
        plans.retain(|plan| self.confirms(lifted, plan, at));
        Some(plans).filter(|plans| !plans.is_empty()).ok_or(Declined::NoGain)
    }

    /// The `versions` differ only in what they assume. The last block is `shared` if other code
    /// comes to it too.
    fn try_region(
        &mut self,
        first: Value<'ir>,
        end: End<'ir>,
        versions: &[Lifted<'ir>],
        shared: Option<Block<'ir>>,
    ) -> Result<(), Declined> {
        let lifted = &versions[0];
        let at = lifted.accesses.first().copied().unwrap_or(first);
        let part = || Part {
            blocks: lifted.blocks.clone(),
            first,
            end,
            results: lifted.outputs.clone(),
            locals: lifted.locals.clone(),
        };
        let price = OnceCell::new();
        let stock = || *price.get_or_init(|| rival::price_blocks(self, &part()));
        let found =
            versions.iter().map(|version| self.plans_for(version, at, &stock)).collect_vec();
        let plans = versions
            .iter()
            .zip(&found)
            .flat_map(|(version, plans)| plans.iter().flatten().map(move |plan| (version, plan)));
        let plans = plans.collect_vec();
        let Some(&(_, best)) = plans.first().filter(|_| allows_rewrite(self.context, at)) else {
            return found[0].as_ref().map(drop).map_err(|&declined| declined);
        };
        let stock = stock();
        let (name, guard) = match (&best.guard, &best.narrowed[..]) {
            (None, _) => ("Block", ""),
            (_, []) => ("GuardedBlock", ", behind a run-time test"),
            _ => ("NarrowedBlock", " for small inputs, behind a run-time test"),
        };
        let message = format_args!(
            "vectorized a block{guard}: it costs {:.1}, against {stock:.1}",
            best.slots
        );
        self.context.remarks.passed(at, name, message);
        let own = lifted.accesses.iter().filter(|access| access.block() != shared);
        own.for_each(|access| access.mark(DONE));
        self.rewrite_region(first, end, &plans);
        Ok(())
    }

    /// Puts the plans beside the region, to be tried in turn. After one with no guard, the region
    /// can no longer be reached.
    fn rewrite_region(
        &mut self,
        first: Value<'ir>,
        end: End<'ir>,
        plans: &[(&Lifted<'ir>, &Plan)],
    ) {
        let lifted = plans[0].0;
        let after = match end {
            End::Before(instruction) => instruction.split_block(),
            End::Edge(from, to) => from.split_edge(to),
        };
        let mut head = first.block().expect("an instruction");
        let original = first.split_block();
        head.terminator().erase();
        lifted.hoisted.iter().for_each(|&value| Builder::at_end(head).take(value));
        let mut ways = Vec::new();
        for (lifted, plan) in plans {
            let [fast, next] = [(); 2].map(|()| original.insert_before());
            let emitter = Emitter::new(fast, lifted, self.machine.family);
            ways.push((fast, emitter.body(&plan.program, &|_| None)));
            emitter.builder.jump(after);
            let emitter = Emitter::new(head, lifted, self.machine.family);
            match &plan.guard {
                Some(guard) => _ = emitter.guard(head, guard, &|_| None, [fast, next]),
                None => _ = emitter.builder.branch(emitter.splat(Elem::I1.times(1), 1), fast, next),
            }
            head = next;
        }
        Builder::at_end(head).jump(original);
        for (index, old) in lifted.outputs.iter().enumerate() {
            old.add_definitions(
                &ways.iter().map(|(fast, outputs)| (outputs[index], *fast)).collect_vec(),
            );
        }
        self.finish_rewrite();
    }
}
