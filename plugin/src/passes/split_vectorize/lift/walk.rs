//! Follows control through a function, for as far as all of it can be known.

use super::super::Vectorizer;
use super::branches::{is_call, is_dead_end};
use super::{Fixed, Lifted, Lifter, locate};
use rvtti_ffi::flow::Loop;
use rvtti_ffi::ir::{Block, Opcode, Value};
use rvtti_ffi::scratch::End;
use rvtti_lanes::Val;

/// A loop nest that runs more instructions than this is vectorized as a loop, not unrolled, unless
/// it fills a local array: that only pays if the array then stays in registers.
const MOST_UNROLLED: usize = 1400;
/// The same for a loop with no other inside it.
pub const MOST_UNROLLED_TRIPS: u32 = 64;

/// A nest this short with branches in it may run twice as many: it is one vector step anyway.
const LONGEST_ROW: usize = 32;
/// The most instructions that a region shares with the other side of a branch.
const MOST_SHARED: usize = 24;
/// Each walk past a branch that has to stay is wasted. Once a function has wasted this many values,
/// its walks are kept short, or many such branches in a row would take quadratic time.
const MOST_WASTED: usize = 300_000;
const SHORT_WALK: usize = 200;

/// How far a region may go.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// As far as it can.
    All,
    /// To the end of its first block, or of the loop that follows that.
    Piece,
}

/// A place where a region can end: outside all branches and loops that it entered.
#[derive(Clone, Copy)]
struct Stop<'ir> {
    end: End<'ir>,
    /// How much had been recorded by then.
    time: Val,
}

struct Walk<'a, 'ir> {
    lifter: Lifter<'a, 'ir>,
    start: Block<'ir>,
    /// The loop that the region is part of the body of.
    around: Option<Loop<'ir>>,
    reach: Reach,
    /// Where to stop at the latest.
    limit: Option<End<'ir>>,
    stops: Vec<Stop<'ir>>,
    has_looped: bool,
}

/// What follows a block.
pub(super) enum Next<'ir> {
    /// This block; its `phi`s have no values yet.
    Edge(Block<'ir>),
    /// This block, where the sides of a branch meet.
    Join(Block<'ir>),
}

impl<'ir> Lifter<'_, 'ir> {
    pub(super) fn next(&mut self, block: Block<'ir>) -> Option<Next<'ir>> {
        let terminator =
            Some(block.terminator()).filter(|last| last.opcode() == Some(Opcode::LLVMBr))?;
        let (yes, no) = (block.successors().next()?, block.successors().last()?);
        let Some(condition) = terminator.branch_condition() else { return Some(Next::Edge(yes)) };
        let condition = self.scalar(condition)?;
        Some(match (self.out.region.known(condition), is_dead_end(yes), is_dead_end(no)) {
            (Some(truth), ..) => Next::Edge(if truth == 0 { no } else { yes }),
            (None, false, true) => self.assume_edge(block, yes)?,
            (None, true, false) => self.assume_edge(block, no)?,
            _ => {
                let cycle = self.context.loop_of(block);
                let is_inner = |&join: &Block| {
                    self.context.loop_of(join) == cycle
                        && cycle.is_none_or(|cycle| cycle.header() != join)
                };
                Next::Join(self.context.post_dominator(block).filter(is_inner)?)
            }
        })
    }

    /// Goes from `block` to `to`, on the assumption that its branch does.
    pub(super) fn assume_edge(&mut self, block: Block<'ir>, to: Block<'ir>) -> Option<Next<'ir>> {
        let condition = self.scalar(block.terminator().branch_condition()?)?;
        let taken =
            if block.successors().next() == Some(to) { condition } else { self.not(condition) };
        (self.out.region.known(taken) != Some(0)).then_some(())?;
        self.out.region.assume(taken).map(|()| Next::Edge(to))
    }

    pub(super) fn go(&mut self, block: Block<'ir>, next: Next<'ir>) -> Option<Block<'ir>> {
        match next {
            Next::Edge(to) => self
                .passed(block.terminator())
                .and_then(|()| self.take_edge(block, to))
                .map(|()| to),
            Next::Join(join) => self.convert(block, join).map(|()| join),
        }
    }

    /// Whether the loop may be unrolled on paper, and is small enough.
    pub(super) fn may_unroll(&self, cycle: Loop<'ir>, around: Option<Loop<'ir>>) -> bool {
        let context = self.context;
        let is_forbidden = !context.pipeline.loop_vectorize
            || super::super::loops::is_directed(cycle)
            || cycle.option("llvm.loop.unroll.disable").is_some();
        if is_forbidden || cycle.parent() != around {
            return !is_forbidden;
        }
        let Some(trips) = context
            .most_trips(cycle)
            .filter(|_| cycle.blocks().any(|block| block.successors().any(is_dead_end)))
            .or(context.constant_trips(cycle))
        else {
            return false;
        };
        let runs = |block: Block<'ir>| {
            let cycles = std::iter::successors(context.loop_of(block), |inner| {
                inner.parent().filter(|_| *inner != cycle)
            });
            cycles
                .map(|inner| {
                    context
                        .most_trips(inner)
                        .filter(|&trips| trips <= MOST_UNROLLED_TRIPS)
                        .unwrap_or(trips) as usize
                })
                .fold(1, usize::saturating_mul)
        };
        let steps = cycle
            .blocks()
            .map(|block| runs(block).saturating_mul(block.instructions().count()))
            .fold(0, usize::saturating_add);
        let touches_local = |instruction: Value<'ir>| {
            let pointer = instruction.operands().last().filter(|_| instruction.is_simple_access());
            pointer
                .is_some_and(|pointer| locate(pointer, self.module).0.stack_object_size().is_some())
        };
        let has_local = || cycle.blocks().flat_map(Block::instructions).any(touches_local);
        let has_branch = |block: Block<'ir>| {
            let own = context.loop_of(block);
            block.successors().filter(|&next| context.loop_of(next) == own).count() == 2
        };
        let is_one_row = cycle.blocks().any(has_branch)
            && cycle.blocks().all(|block| runs(block) <= LONGEST_ROW);
        let most = if is_one_row { 2 * MOST_UNROLLED } else { MOST_UNROLLED };
        trips <= MOST_UNROLLED_TRIPS && (steps <= most || steps <= super::MOST_STEPS && has_local())
    }
}

impl<'ir> Walk<'_, 'ir> {
    /// Notes a place where the region can end; `None` if it must.
    fn stop(&mut self, end: End<'ir>) -> Option<()> {
        self.stops.push(Stop { end, time: Val::at(self.lifter.out.region.scalar().insts.len()) });
        (self.limit != Some(end)).then_some(())
    }

    fn is_outermost(&self, block: Block<'ir>) -> bool {
        self.lifter.context.loop_of(block) == self.around
    }

    /// Whether the region can go on into `block`, which then has no other way in.
    fn can_enter(&self, block: Block<'ir>) -> bool {
        let stays =
            self.around.is_none_or(|around| around.contains(block) && around.header() != block);
        stays && block != self.start && self.lifter.context.dominates(self.start, block)
    }

    /// The end of what LLVM has moved out of `block` into `join`, because the other side of a branch
    /// ended alike. The region needs those stores to complete its rows.
    fn shared_tail(&self, block: Block<'ir>, join: Block<'ir>) -> Option<Value<'ir>> {
        let is_plain = block.successors().count() == 1
            && self.is_outermost(block)
            && self.is_outermost(join)
            && self.around.is_none_or(|around| around.header() != join)
            && !self.lifter.context.dominates(join, block);
        let phis = Some(join.phis().count()).filter(|&phis| is_plain && phis > 0)?;
        let head = join.instructions().skip(phis).take(MOST_SHARED);
        let head = head.take_while(|instruction| !is_call(*instruction));
        head.filter(|instruction| instruction.opcode() == Some(Opcode::LLVMStore)).last()?.next()
    }

    /// Runs until something cannot be followed.
    fn run(&mut self, first: Value<'ir>) -> Option<std::convert::Infallible> {
        let (mut block, mut position) = (self.start, first);
        let mut tail_end = None;
        self.lifter.enter(block);
        loop {
            let (is_outermost, terminator) = (self.is_outermost(block), block.terminator());
            for instruction in std::iter::successors(Some(position), |last| last.next()) {
                if is_outermost {
                    self.stop(End::Before(instruction))?;
                }
                if Some(instruction) == tail_end {
                    return None;
                }
                if instruction != terminator {
                    self.lifter.run(instruction)?;
                }
            }
            let next = self.lifter.next(block)?;
            let (Next::Edge(to) | Next::Join(to)) = next;
            let inner = self
                .lifter
                .context
                .loop_of(to)
                .filter(|inner| inner.header() == to && !inner.contains(block));
            let is_back_out =
                self.around.is_none_or(|around| around.contains(to)) && !is_outermost && {
                    let enclosing = inner.map_or(self.lifter.context.loop_of(to), Loop::parent);
                    enclosing == self.around
                };
            if is_back_out {
                self.lifter.passed(terminator)?;
                self.has_looped = true;
                self.stop(End::Edge(block, to))?;
            }
            let is_whole_piece =
                self.reach == Reach::Piece && (self.has_looped || is_outermost && inner.is_none());
            if !self.can_enter(to) {
                tail_end = Some(self.shared_tail(block, to)?);
            }
            if is_whole_piece
                || inner.is_some_and(|inner| !self.lifter.may_unroll(inner, self.around))
            {
                return None;
            }
            block = self.lifter.go(block, next)?;
            position = self.lifter.body_start(block)?;
        }
    }
}

/// Where a region ends, its blocks, and the region if it is worth a look.
pub struct Walked<'ir> {
    pub end: End<'ir>,
    pub blocks: Vec<Block<'ir>>,
    pub lifted: Option<Lifted<'ir>>,
    /// A stride that may be 1 instead of the one that the region takes for 1.
    pub other_stride: Option<Fixed<'ir>>,
}

/// Lifts from `first` on. If no stride is given as 1, it looks for one that often is.
pub fn lift_blocks<'ir>(
    vectorizer: &Vectorizer<'_, 'ir>,
    first: Value<'ir>,
    reach: Reach,
    mut unit_stride: Option<Fixed<'ir>>,
) -> Walked<'ir> {
    let (context, start) = (vectorizer.context, first.block().expect("an instruction"));
    let (mut limit, mut other_stride) = (None, None);
    loop {
        let (mut lifter, wasted) = (Lifter::new(vectorizer), vectorizer.wasted.get());
        if wasted > MOST_WASTED && limit.is_none() {
            lifter.most_steps = SHORT_WALK;
        }
        lifter.fixed.extend(unit_stride);
        let mut walk = Walk {
            lifter,
            start,
            around: context.loop_of(start),
            reach,
            limit,
            stops: Vec::new(),
            has_looped: false,
        };
        walk.run(first);
        let Walk { lifter, stops, .. } = walk;
        let region = &lifter.out.region;
        if let Some(strides) =
            (limit.is_none() && unit_stride.is_none()).then(|| region.strides()).flatten()
        {
            [unit_stride, other_stride] =
                strides.map(|stride| Some((lifter.out.inputs[stride].value, 1)));
            continue;
        }
        let unsafe_from = region
            .first_needing_branch(|elem, count| vectorizer.machine.isa().masks(elem, count), true);
        let Stop { end, time } = *stops
            .iter()
            .rfind(|stop| unsafe_from.is_none_or(|from| stop.time <= from))
            .unwrap_or(&stops[0]);
        vectorizer.wasted.set(wasted + region.scalar().insts.len() - time.index());
        if (wasted..vectorizer.wasted.get()).contains(&MOST_WASTED) {
            let message = "only short regions are tried from here on: too many were given up";
            context.remarks.missed(first, "Budget", message);
        }
        let is_exact = limit == Some(end) && unsafe_from.is_none();
        let last_block = match end {
            End::Before(instruction) => instruction.block().expect("an instruction"),
            End::Edge(from, _) => from,
        };
        if is_exact || limit == Some(end) || !region.has_alike(time) {
            let mut blocks = lifter.out.blocks.clone();
            if !is_exact {
                blocks.truncate(
                    blocks.iter().position(|&block| block == last_block).map_or(0, |at| at + 1),
                );
            }
            let mut lifted = is_exact.then(|| lifter.finish(end)).flatten();
            if let Some(lifted) = lifted.as_mut().filter(|lifted| lifted.loads_ahead) {
                lifted.ahead = vectorizer.machine.reads_ahead();
                lifted.ahead.inspect(|ahead| lifted.region.read_within_pages(ahead.page));
            }
            return Walked { end, blocks, lifted, other_stride };
        }
        limit = Some(end);
    }
}
