//! If-conversion: both sides of a branch run, each under its condition.

use super::walk::Next;
use super::{Lanes, Lifter};
use itertools::Itertools;
use rvtti_ffi::flow::Loop;
use rvtti_ffi::ir::{Block, Opcode, Value};
use rvtti_lanes::{Elem, Hints, LaneOp, Val};

/// The most blocks between a branch and the place where its sides meet.
const MOST_BLOCKS: usize = 16;

/// The most blocks between a failed check and the end of the program.
const LONGEST_DEAD_END: usize = 3;

/// A way from one block to another, and the condition under which it is taken.
struct Edge<'ir> {
    from: Block<'ir>,
    to: Block<'ir>,
    when: Val,
}

/// Whether control never comes back from a block, as from a failed bounds check.
pub fn is_dead_end<'ir>(block: Block<'ir>) -> bool {
    // Checks that fail alike share one call, which may unwind.
    let next = |block: &Block<'ir>| {
        let is_call = block.terminator().opcode() == Some(Opcode::LLVMInvoke);
        block.successors().next().filter(|_| is_call || block.successors().count() == 1)
    };
    let mut way = std::iter::successors(Some(block), next).take(LONGEST_DEAD_END);
    way.any(|block| block.terminator().opcode() == Some(Opcode::LLVMUnreachable))
}

/// Whether an instruction calls a function that is no intrinsic.
pub fn is_call(instruction: Value) -> bool {
    matches!(instruction.opcode(), Some(Opcode::LLVMCall | Opcode::LLVMInvoke))
        && instruction.intrinsic().is_none()
}

/// The stores at the start of a block whose address depends on the way in, with their address
/// arithmetic. LLVM moves the last stores of two sides there even if they go to different places.
fn sunk_stores(block: Block<'_>) -> Vec<Value<'_>> {
    let is_only_for = |value: Value, user: Value| value.users().all(|own| own == user);
    let is_own_phi = |value: Value, user| {
        value.opcode() == Some(Opcode::LLVMPHI)
            && value.block() == Some(block)
            && is_only_for(value, user)
    };
    let (mut sunk, mut rest) = (Vec::new(), block.instructions().skip(block.phis().count()));
    loop {
        let is_address = |step: &Value| step.opcode() == Some(Opcode::LLVMGetElementPtr);
        let steps = rest.by_ref().take_while_inclusive(is_address).collect_vec();
        let is_sunk = steps.last().is_some_and(|store| store.opcode() == Some(Opcode::LLVMStore))
            && steps.iter().tuple_windows().all(|(&address, &user)| is_only_for(address, user))
            && steps.iter().any(|&step| {
                step.operands()
                    .skip(usize::from(!is_address(&step)))
                    .any(|part| is_own_phi(part, step))
            });
        if !is_sunk {
            return sunk;
        }
        sunk.extend(steps);
    }
}

impl<'ir> Lifter<'_, 'ir> {
    pub(super) fn not(&mut self, condition: Val) -> Val {
        let truth = self.out.region.constant(Elem::I1, 1);
        self.out.region.apply(LaneOp::Xor, Elem::I1, &[condition, truth], Hints::default())
    }

    /// Gives the `phi`s of `block` their values for the edge from `from`.
    pub(super) fn take_edge(&mut self, from: Block<'ir>, block: Block<'ir>) -> Option<()> {
        let values = block
            .phis()
            .map(|phi| self.lanes(phi.incoming_from(from)?))
            .collect::<Option<Vec<_>>>()?;
        self.set_phis(block, values)
    }

    pub(super) fn set_phis(&mut self, block: Block<'ir>, values: Vec<Lanes>) -> Option<()> {
        self.enter(block);
        block.phis().zip(values).try_for_each(|(phi, lanes)| {
            self.values.insert(phi, lanes);
            self.passed(phi)
        })
    }

    /// The first instruction of a block that has just been entered which has yet to run.
    pub(super) fn body_start(&mut self, block: Block<'ir>) -> Option<Value<'ir>> {
        block.instructions().nth(block.phis().count() + std::mem::take(&mut self.run_early))
    }

    /// Runs the rest of a block that has just been entered, up to its terminator.
    pub(super) fn run_body(&mut self, block: Block<'ir>) -> Option<()> {
        let terminator = block.terminator();
        let body = std::iter::successors(self.body_start(block), |last| last.next());
        body.take_while(|&instruction| instruction != terminator)
            .try_for_each(|instruction| self.run(instruction))
    }

    /// The loop that `block` starts, unless that is `around`.
    fn loop_at(&self, block: Block<'ir>, around: Option<Loop<'ir>>) -> Option<Loop<'ir>> {
        self.context
            .loop_of(block)
            .filter(|&inner| inner.header() == block && Some(inner) != around)
    }

    /// The blocks from `head` up to `join`, each after those that lead to it. An inner loop counts
    /// as its header.
    fn blocks_between(&self, head: Block<'ir>, join: Block<'ir>) -> Option<Vec<Block<'ir>>> {
        let cycle = self.context.loop_of(head);
        let (mut order, mut path) = (Vec::new(), vec![head]);
        while let Some(&block) = path.last() {
            let is_new = |next: &Block<'ir>| *next != join && !order.contains(next);
            let next = match self.loop_at(block, cycle) {
                Some(inner) => inner
                    .blocks()
                    .flat_map(Block::successors)
                    .find(|next| !inner.contains(*next) && is_new(next)),
                None => block.successors().find(is_new),
            };
            let Some(next) = next else {
                order.extend(path.pop());
                continue;
            };
            let is_plain = match self.loop_at(next, cycle) {
                Some(inner) => {
                    inner.parent() == cycle && cycle.is_some() && self.may_unroll(inner, cycle)
                }
                None => self.context.loop_of(next) == cycle,
            };
            let is_own = self.context.dominates(head, next) && !path.contains(&next);
            if !is_plain || !is_own || order.len() + path.len() > MOST_BLOCKS {
                return None;
            }
            path.push(next);
        }
        order.reverse();
        Some(order)
    }

    /// Runs from the terminator of `head` to the end of the `phi`s of `join`.
    pub(super) fn convert(&mut self, head: Block<'ir>, join: Block<'ir>) -> Option<()> {
        let blocks = self.blocks_between(head, join)?;
        let condition = self.scalar(head.terminator().branch_condition()?)?;
        // A branch on arguments alone is predicted well, and doing both sides would waste one.
        let (around, outer) = (self.context.loop_of(head), self.when);
        let accesses = |&block: &Block<'ir>| {
            self.loop_at(block, around).is_some()
                || block.instructions().any(|instruction| instruction.is_simple_access())
        };
        if !self.out.region.depends_on_memory(condition) && blocks[1..].iter().any(accesses) {
            return None;
        }
        let mut edges = Vec::new();
        self.leave(head, &mut edges)?;
        for &block in &blocks[1..] {
            let entries: Vec<&Edge> = edges.iter().filter(|edge| edge.to == block).collect();
            let Some((first, others)) = entries.split_first() else { continue };
            let truth = self.out.region.constant(Elem::I1, 1);
            let when = others
                .iter()
                .try_fold(first.when, |when, edge| self.select(edge.when, truth, when))?;
            self.merge(block, &entries)?;
            self.when = Some(when);
            if let Some(inner) = self.loop_at(block, around) {
                let (from, to) = self.run_loop(inner)?;
                edges.push(Edge { from, to, when });
            } else {
                self.run_body(block)?;
                self.leave(block, &mut edges)?;
            }
        }
        self.merge(join, &edges.iter().filter(|edge| edge.to == join).collect::<Vec<_>>())?;
        self.when = outer;
        Some(())
    }

    /// Runs all trips of a loop whose `phi`s have their first values. Gives the edge that leaves it.
    fn run_loop(&mut self, cycle: Loop<'ir>) -> Option<(Block<'ir>, Block<'ir>)> {
        let mut block = cycle.header();
        loop {
            self.run_body(block)?;
            match self.next(block)? {
                Next::Edge(to) if !cycle.contains(to) => {
                    return self.passed(block.terminator()).map(|()| (block, to));
                }
                next => block = self.go(block, next)?,
            }
        }
    }

    /// Adds the edges out of `block` that may be taken.
    fn leave(&mut self, block: Block<'ir>, edges: &mut Vec<Edge<'ir>>) -> Option<()> {
        let terminator =
            Some(block.terminator()).filter(|last| last.opcode() == Some(Opcode::LLVMBr))?;
        let (truth, falsehood) =
            (self.out.region.constant(Elem::I1, 1), self.out.region.constant(Elem::I1, 0));
        let condition = terminator
            .branch_condition()
            .map_or(Some(truth), |condition| self.scalar(condition))?;
        for (to, taken) in block.successors().zip([condition, self.not(condition)]) {
            let when =
                self.when.map_or(Some(taken), |reached| self.select(reached, taken, falsehood))?;
            if self.out.region.known(when) != Some(0) {
                edges.push(Edge { from: block, to, when });
            }
        }
        self.passed(terminator)
    }

    fn merge(&mut self, block: Block<'ir>, entries: &[&Edge<'ir>]) -> Option<()> {
        let sunk =
            if self.loop_at(block, None).is_some() { Vec::new() } else { sunk_stores(block) };
        for edge in entries.iter().filter(|_| !sunk.is_empty()) {
            self.when = Some(edge.when);
            self.take_edge(edge.from, block)?;
            sunk.iter().try_for_each(|&instruction| self.run(instruction))?;
        }
        self.run_early = sunk.len();
        let mut chosen = |phi: Value<'ir>| {
            if !sunk.is_empty() && phi.users().all(|user| sunk.contains(&user)) {
                return self.lanes(phi);
            }
            let (last, others) = entries.split_last()?;
            others.iter().rev().try_fold(
                self.lanes(phi.incoming_from(last.from)?)?,
                |rest, edge| {
                    let own = self.lanes(phi.incoming_from(edge.from)?)?;
                    own.into_iter()
                        .zip(rest)
                        .map(|(own, rest)| self.select(edge.when, own, rest))
                        .collect()
                },
            )
        };
        let values = block.phis().map(&mut chosen).collect::<Option<Vec<_>>>()?;
        self.set_phis(block, values)
    }
}
