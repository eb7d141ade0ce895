//! Addresses rows from a chain of anchors, each a few rows past the one before.
//!
//! ```text
//! p, p + s, p + 2s, ... p + 7s   =>   [p] [p + s] [p + 2*s] [p + t]     t = 3s
//!                                     [q] [q + s] [q + 2*s] [q + t]     q = p + 4*s
//! ```
//!
//! Every address is the group's first one plus an exact distance, so it keeps its value and its root.

use super::groups::{self, Access, Group, Member};
use super::polynomial::{Polynomial, Tracer};
use super::{Loop, Machine};
use crate::bisect::allows_rewrite;
use crate::passes::dead_code;
use rvtti_ffi::ir::{Block, Builder, Opcode, Value};
use rvtti_ffi::pass::PassContext;
use std::collections::{BTreeMap, HashMap, HashSet};

/// From this many rows on, stock's strength reduction spends an addition on each.
const STOCK_CHAINS_FROM: usize = 5;
/// The saving, in instructions, that outweighs the error of the estimates.
const MARGIN: usize = 2;

/// Chains the rows of one block.
pub struct Chainer<'a, 'ir> {
    pub machine: Machine,
    pub context: &'a PassContext,
    pub around: Option<Loop<'a, 'ir>>,
}

impl<'ir> Chainer<'_, 'ir> {
    /// Returns the addresses that were replaced.
    pub fn run(&self, block: Block<'ir>, tracer: &mut Tracer<'ir>) -> Vec<Value<'ir>> {
        let is_open = |pointer: Value<'ir>| {
            pointer.ty() == pointer.ty().context().pointer()
                && self.around.is_none_or(|around| around.defines(pointer))
        };
        let (groups, strays) = groups::find(block, tracer, is_open);
        let loop_gains = self.loop_gains(&groups, strays);
        // Anchors would have to be saved around each call.
        let calls_out = !groups.is_empty() && block.instructions().any(groups::is_real_call);
        // Groups with one stride share its multiples, so they change together.
        let mut by_stride = BTreeMap::<_, Vec<_>>::new();
        for group in groups {
            by_stride.entry(group.stride.clone()).or_default().push(group);
        }
        let mut replaced = Vec::new();
        for (stride, groups) in by_stride {
            let inputs = tracer.inputs(&stride);
            let gains = match self.around {
                Some(around) => loop_gains && !inputs.iter().any(|&input| around.defines(input)),
                None => {
                    self.new_cost(&stride, &groups) + MARGIN <= self.old_cost(&groups) && !calls_out
                }
            };
            let at = groups[0].members[0].access.at;
            let rows = groups.iter().map(|group| group.rows().len()).sum::<usize>();
            if gains && allows_rewrite(self.context, at) {
                let message = format_args!("{rows} strided rows chained");
                self.context.remarks.passed(at, "Chained", message);
                replaced.extend(self.rewrite(&stride, &groups, tracer));
            } else {
                let message = format_args!("{rows} strided rows are as cheap without a chain");
                self.context.remarks.missed(at, "NotChained", message);
            }
        }
        replaced
    }

    /// Compares the instructions of one trip. Stock spends an addition on each row of a long group
    /// that is walked in order. Other rows share one index and get a register each, while any last.
    fn loop_gains(&self, groups: &[Group], strays: usize) -> bool {
        let (mut additions, mut registers) = (1, 0);
        for group in groups {
            let rows = group.rows().len();
            if rows >= STOCK_CHAINS_FROM
                && [1, -1]
                    .iter()
                    .any(|way| group.members.is_sorted_by_key(|member| way * member.row))
            {
                additions += rows - 2;
            } else {
                registers += rows;
            }
        }
        let stock = additions + registers.saturating_sub(self.machine.spare_registers);
        let ours = groups.iter().map(|group| 1 + self.later_anchors(group)).sum::<usize>();
        // Other addresses may keep the stride's multiples alive.
        let is_closed =
            4 * strays <= groups.iter().map(|group| group.rows().len()).sum::<usize>() + 4;
        ours < stock
            && is_closed
            && groups.iter().all(|group| self.span(group) > 1 && group.owns_its_rows())
    }

    fn later_anchors(&self, group: &Group) -> usize {
        let (rows, span) = (group.rows(), self.span(group));
        let anchor = |row: Option<&i64>| row.map_or(0, |row| row.div_euclid(span));
        anchor(rows.last()).abs_diff(anchor(rows.first())) as usize
    }

    /// How many rows one anchor serves.
    fn span(&self, group: &Group) -> i64 {
        let needs_pointer =
            |member: &Member| member.displacement != 0 || member.access.needs_pointer();
        if group.members.iter().any(needs_pointer) && !self.machine.has_full_addressing {
            1
        } else {
            self.machine.span
        }
    }

    fn new_cost(&self, stride: &Polynomial, groups: &[Group]) -> usize {
        let uses = |test: fn(i64, i64) -> bool| {
            let is_used = |g: &Group| g.members.iter().any(|member| test(member.row, self.span(g)));
            usize::from(groups.iter().any(is_used))
        };
        let multiples = uses(|row, span| row.rem_euclid(span) == 3) + 2 * uses(|row, _| row < 0);
        // The first address needs a register, where it may have been an addressing mode.
        let anchors = |group: &Group| {
            let is_computed =
                group.members[0].access.pointer().opcode() == Some(Opcode::LLVMGetElementPtr);
            usize::from(is_computed && self.machine.span > 1) + self.later_anchors(group)
        };
        stride.cost() + multiples + groups.iter().map(anchors).sum::<usize>()
    }

    /// The instructions that the back end would spend on what the chains make unused.
    fn old_cost(&self, groups: &[Group<'ir>]) -> usize {
        use Opcode::*;
        let later = groups.iter().flat_map(|group| &group.members[1..]);
        let accesses: HashSet<_> = later.map(|member| member.access).collect();
        let users: HashSet<_> = accesses.iter().map(|access| access.at).collect();
        // What the accesses use besides these addresses stays.
        let operands = users
            .iter()
            .flat_map(|&at| (0..at.operand_count()).map(move |operand| Access { at, operand }));
        let kept: HashSet<_> =
            operands.filter(|found| !accesses.contains(found)).map(Access::pointer).collect();
        let is_arithmetic = |at: Value<'ir>| match at.opcode() {
            Some(LLVMGetElementPtr | LLVMSExt | LLVMZExt) => true,
            Some(LLVMMul | LLVMShl | LLVMAdd | LLVMSub | LLVMOr) => at.ty().int_bits().is_some(),
            _ => false,
        };
        let dying = dead_code::dying_with(&Vec::from_iter(users.clone()), |at| {
            is_arithmetic(at) && !kept.contains(&at)
        });
        let is_indexed = |at: Value<'ir>| {
            at.opcode() == Some(LLVMGetElementPtr) && !at.operands().skip(1).all(Value::is_constant)
        };
        let full = self.machine.has_full_addressing;
        let takes_an_instruction = |&&at: &&Value<'ir>| match at.opcode() {
            Some(LLVMGetElementPtr) => {
                let folds_into =
                    |user: Value<'ir>| users.contains(&user) || full && !is_indexed(user);
                is_indexed(at) && !(self.machine.span > 1 && at.users().all(folds_into))
            }
            Some(LLVMShl) => !(full && at.operand(1).as_int().is_some_and(|shift| shift <= 3)),
            Some(LLVMAdd | LLVMOr) => !at.operand(1).is_constant(),
            opcode => matches!(opcode, Some(LLVMMul | LLVMSub)),
        };
        dying.iter().filter(takes_an_instruction).count()
    }

    fn rewrite(
        &self,
        stride: &Polynomial,
        groups: &[Group<'ir>],
        tracer: &Tracer<'ir>,
    ) -> Vec<Value<'ir>> {
        let mut members: Vec<(usize, Member)> = Vec::new();
        for (index, group) in groups.iter().enumerate() {
            members.extend(group.members.iter().map(|&member| (index, member)));
        }
        members.sort_by_key(|(_, member)| member.position);
        let mut steps = Steps { stride, tracer, around: self.around, multiples: HashMap::new() };
        let mut rows = vec![HashMap::new(); groups.len()];
        let mut replaced = Vec::new();
        for (index, Member { access, row, displacement, .. }) in members {
            let (builder, old) = (Builder::before(access.at), access.pointer());
            let rows = &mut rows[index];
            // Stock's strength reduction cannot see past a freeze, so it keeps one pointer a group.
            rows.entry(0)
                .or_insert_with(|| if self.around.is_some() { builder.freeze(old) } else { old });
            let span = self.span(&groups[index]);
            let anchor = row - row.rem_euclid(span);
            let step = span * anchor.signum();
            let known =
                (0..=anchor.abs() / span).rev().find(|count| rows.contains_key(&(count * step)));
            let mut reach = |from: i64, by: i64| {
                if !rows.contains_key(&(from + by)) {
                    let pointer = builder.offset(rows[&from], steps.multiple(by, &builder));
                    rows.insert(from + by, pointer);
                }
            };
            (known.unwrap_or(0)..anchor.abs() / span).for_each(|count| reach(count * step, step));
            reach(anchor, row - anchor);
            let bytes = old.ty().context().int(64).constant(displacement as u64);
            let new =
                if displacement == 0 { rows[&row] } else { builder.offset(rows[&row], bytes) };
            access.at.set_operand(access.operand, new);
            replaced.push(old);
        }
        replaced
    }
}

/// The multiples of one stride, each made when it is first needed.
struct Steps<'a, 'ir> {
    stride: &'a Polynomial,
    tracer: &'a Tracer<'ir>,
    around: Option<Loop<'a, 'ir>>,
    multiples: HashMap<i64, Value<'ir>>,
}

impl<'ir> Steps<'_, 'ir> {
    fn multiple(&mut self, count: i64, here: &Builder<'ir>) -> Value<'ir> {
        if let Some(&known) = self.multiples.get(&count) {
            return known;
        }
        let ahead = self.around.map(|around| Builder::before(around.entry.terminator()));
        let builder = ahead.as_ref().unwrap_or(here);
        let value = if count == 1 {
            // The freeze keeps the back end from folding the stride's own scale into the multiples.
            builder.freeze(self.tracer.emit(builder, self.stride))
        } else {
            let stride = self.multiple(1, here);
            // A scale is free only if it is in the block of its user.
            let builder = if count > 0 && count % 2 == 0 { here } else { builder };
            builder.binary(Opcode::LLVMMul, stride, stride.ty().constant(count as u64))
        };
        self.multiples.insert(count, value);
        value
    }
}
