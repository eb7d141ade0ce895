//! Lifts some trips of a loop.

use super::super::Vectorizer;
use super::values::locate;
use super::walk::Next;
use super::{Fixed, Lifted, Lifter};
use itertools::Itertools;
use rvtti_ffi::flow::Loop;
use rvtti_ffi::ir::{Block, Opcode, TypeKind, Value};
use rvtti_lanes::Carried;
use smallvec::smallvec;

/// A carried value that is this close to the loads of the trip before has the range that they give.
const LOOK_FOR_LOADS: u32 = 4;

/// The most accesses that several trips put side by side.
const LONGEST_RUN: usize = 64;

/// What a version of a loop takes for granted.
#[derive(Clone, Default)]
pub struct Version<'ir> {
    pub rows: Option<Rows<'ir>>,
    pub fixed: Vec<Fixed<'ir>>,
}

impl<'ir> Lifter<'_, 'ir> {
    /// Where `block` goes if a row has its assumed width, if that is what its branch decides.
    fn way_through(
        &self,
        block: Block<'ir>,
        rows: Rows<'ir>,
        columns: &mut usize,
    ) -> Option<Block<'ir>> {
        let header = rows.row.header();
        let (yes, no) = block.successors().collect_tuple()?;
        if rows.row.contains(block) {
            let exit = [(yes, no), (no, yes)].into_iter().find(|edges| edges.0 == header)?.1;
            *columns = (*columns + 1) % rows.width;
            return Some(if *columns == 0 { exit } else { header });
        }
        let enters = |&next: &Block<'ir>| {
            self.context.dominates(block, next) && self.context.dominates(next, header)
        };
        [yes, no].into_iter().find(enters)
    }

    /// Ties each pointer that is what another was a trip ago to that one, so that their distance shows.
    fn tie_followers(&mut self, header: Block<'ir>, latch: Block<'ir>) {
        let module = self.module;
        let distance = |from: Value<'ir>, to: Value<'ir>| {
            let ((base, start), (same, end)) = (locate(from, module), locate(to, module));
            end?.checked_sub(start?).filter(|_| base == same)
        };
        for (follower, leader) in header.phis().cartesian_product(header.phis().collect_vec()) {
            if follower == leader || follower.incoming_from(latch) != Some(leader) {
                continue;
            }
            let mut entries = follower.incoming().filter(|entry| entry.1 != latch);
            let back = leader.incoming_from(latch).and_then(|next| distance(next, leader));
            if let Some(lag) = back
                && entries.all(|(own, from)| {
                    leader.incoming_from(from).and_then(|start| distance(start, own)) == back
                })
                && follower.ty().kind() == TypeKind::LLVMPointerTypeKind
            {
                let pointer = self.displaced(self.values[&leader][0], lag);
                self.values.insert(follower, smallvec![pointer]);
            }
        }
    }
}

/// Whether `value` is computed from loads and constants alone, in at most `depth` steps.
fn is_made_of_loads(value: Value, depth: u32) -> bool {
    match value.opcode() {
        None => value.is_constant(),
        Some(Opcode::LLVMLoad) => true,
        Some(Opcode::LLVMPHI) => false,
        Some(_) => {
            depth > 0 && value.operands().all(|operand| is_made_of_loads(operand, depth - 1))
        }
    }
}

/// The values that a carried one can be, if earlier trips make them from loads alone.
fn fresh_sources<'ir>(phi: Value<'ir>, latch: Block<'ir>, depth: u32) -> Option<Vec<Value<'ir>>> {
    let next = phi.incoming_from(latch)?;
    let mut sources = match next.opcode() {
        Some(Opcode::LLVMPHI) if next.block() == phi.block() => {
            fresh_sources(next, latch, depth.checked_sub(1)?)?
        }
        _ => is_made_of_loads(next, LOOK_FOR_LOADS).then(|| vec![next])?,
    };
    sources.extend(phi.incoming().filter(|entry| entry.1 != latch).map(|entry| entry.0));
    Some(sources)
}

/// An inner loop, and how many trips it is assumed to make.
#[derive(Clone, Copy)]
pub struct Rows<'ir> {
    pub row: Loop<'ir>,
    pub width: usize,
}

/// Lifts `trips` trips of a loop, none of which leaves it. The first inputs are the header's
/// `phi`s, and the outputs are their next values.
pub fn lift_trips<'ir>(
    vectorizer: &Vectorizer<'_, 'ir>,
    cycle: Loop<'ir>,
    latch: Block<'ir>,
    trips: usize,
    version: &Version<'ir>,
) -> Option<(Lifted<'ir>, Vec<Carried>)> {
    let (mut lifter, header) = (Lifter::new(vectorizer), cycle.header());
    let rows = version.rows;
    lifter.fixed.clone_from(&version.fixed);
    let phis = header.phis().map(|phi| {
        let ty = lifter.ty(phi).filter(|ty| !ty.is_vector())?;
        let sources = fresh_sources(phi, latch, LOOK_FOR_LOADS).unwrap_or_default();
        Some(lifter.input(phi, ty, &sources))
    });
    let phis = phis.collect::<Option<Vec<_>>>()?;
    let carried = (0..phis.len()).map(|index| Carried { input: index, output: index }).collect();
    lifter.set_phis(header, phis)?;
    lifter.tie_followers(header, latch);
    lifter.reload_trails(cycle, latch)?;
    let (mut block, mut done, mut columns) = (header, 0, 0);
    loop {
        lifter.run_body(block)?;
        let leaves = block.successors().any(|next| !cycle.contains(next))
            && vectorizer.context.loop_of(block) == Some(cycle);
        let next = if leaves {
            // A switch may have one way out and several ways on.
            let mut ways_on = block.successors().filter(|&next| cycle.contains(next));
            Next::Edge(ways_on.next().filter(|_| ways_on.next().is_none())?)
        } else if let Some(to) = rows.and_then(|rows| lifter.way_through(block, rows, &mut columns))
        {
            lifter.assume_edge(block, to)?
        } else {
            lifter.next(block)?
        };
        let (Next::Edge(to) | Next::Join(to)) = next;
        done += usize::from(to == header);
        if done == trips {
            break;
        }
        let inner = lifter
            .context
            .loop_of(to)
            .filter(|inner| inner.header() == to && !inner.contains(block));
        let inner = inner.filter(|&inner| rows.is_none_or(|rows| rows.row != inner));
        if !cycle.contains(to) || inner.is_some_and(|inner| !lifter.may_unroll(inner, Some(cycle)))
        {
            return None;
        }
        block = lifter.go(block, next)?;
    }
    header.phis().try_for_each(|phi| lifter.add_output(phi.incoming_from(latch)?))?;
    lifter.discard_locals(true);
    // One trip only shows what the loop is like; more of them will make the runs longer.
    let is_sample = trips == 1 && rows.is_none();
    let can_mask = |elem, count| {
        vectorizer.machine.isa().masks(elem, if is_sample { LONGEST_RUN } else { count })
    };
    // Gates cost the same however seldom a condition holds, which a long loop could not bear.
    let is_safe = lifter.out.region.first_needing_branch(can_mask, false).is_none();
    is_safe.then_some((lifter.out, carried))
}
