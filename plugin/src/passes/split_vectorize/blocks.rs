//! Vectorizes straight-line regions, constant-trip loops within them included.

use super::emit::Emitter;
use super::lift::{Lifted, Reach, lift_blocks};
use super::{DONE, Vectorizer, rival};
use rvtti_ffi::ir::{Block, Builder, Opcode, Value};
use rvtti_ffi::scratch::{End, Part};
use rvtti_lanes::{Declined, Plan};

/// A plan must cost less than this share of what stock's code does, less a fixed amount.
const REQUIRED_SHARE: f32 = 0.92;
const REQUIRED_SLOTS: f32 = 3.0;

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
        while let Some(first) = position {
            let block = first.block().expect("an instruction");
            let reach = if self.piecemeal.contains(&block) { Reach::Piece } else { Reach::All };
            let (end, blocks, lifted) = lift_blocks(self, first, reach);
            let outcome = lifted
                .map_or(Err(Declined::NothingAlike), |lifted| self.try_region(first, end, &lifted));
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

    fn try_region(
        &mut self,
        first: Value<'ir>,
        end: End<'ir>,
        lifted: &Lifted<'ir>,
    ) -> Result<(), Declined> {
        let at = lifted.accesses.first().copied().unwrap_or(first);
        let plan = self.plan(lifted, None).inspect_err(|&declined| self.report(at, declined))?;
        let part = Part {
            blocks: lifted.blocks.clone(),
            first,
            end,
            results: lifted.outputs.clone(),
            locals: lifted.locals.clone(),
        };
        let stock = rival::price_blocks(self, &part);
        if plan.slots >= REQUIRED_SHARE * stock - REQUIRED_SLOTS {
            self.report_rival(at, plan.slots, stock);
            return Ok(());
        }
        if !self.confirms(lifted, &plan, at) {
            return Err(Declined::NoGain);
        }
        let (name, guard) = if plan.guard.is_some() {
            ("GuardedBlock", ", behind a run-time test")
        } else {
            ("Block", "")
        };
        let message = format_args!(
            "vectorized a block{guard}: it costs {:.1}, against {stock:.1}",
            plan.slots
        );
        self.context.remarks.passed(at, name, message);
        self.rewrite_region(first, end, lifted, &plan);
        Ok(())
    }

    /// Puts the plan beside the region. With no guard, the region can no longer be reached.
    fn rewrite_region(
        &mut self,
        first: Value<'ir>,
        end: End<'ir>,
        lifted: &Lifted<'ir>,
        plan: &Plan,
    ) {
        let after = match end {
            End::Before(instruction) => instruction.split_block(),
            End::Edge(from, to) => from.split_edge(to),
        };
        let head = first.block().expect("an instruction");
        let original = first.split_block();
        let fast = original.insert_before();
        let emitter = Emitter::new(fast, lifted, self.machine.family);
        let outputs = emitter.body(&plan.program, &|_| None);
        emitter.builder.jump(after);
        head.terminator().erase();
        match &plan.guard {
            Some(guard) => {
                _ = Emitter::new(head, lifted, self.machine.family).guard(
                    head,
                    guard,
                    &|_| None,
                    [fast, original],
                )
            }
            None => {
                let always = self.function.module().context().int(1).constant(1);
                Builder::at_end(head).branch(always, fast, original);
            }
        }
        lifted.outputs.iter().zip(outputs).for_each(|(&old, new)| old.add_definition(new, fast));
        lifted.accesses.iter().for_each(|access| access.mark(DONE));
        self.finish_rewrite();
    }
}
