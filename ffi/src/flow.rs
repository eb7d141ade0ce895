//! Dominators, loops and edits of the control flow.

use crate::ir::{Block, Function, Value};
use crate::pass::PassContext;
use crate::shim;
use llvm_sys::core::*;

handle! {
    /// A natural loop. It lasts until [`PassContext::invalidate`].
    Loop(*mut shim::RvttiLoop)
}

impl PassContext {
    /// Forgets what is known of a function that has been edited, its [`Loop`]s included.
    pub fn invalidate(&self, function: Function) {
        llvm!(shim::rvtti_invalidate(self.analyses, function.0));
    }

    /// Whether every path to `below` passes through `above`.
    pub fn dominates(&self, above: Block, below: Block) -> bool {
        llvm!(shim::rvtti_dominates(self.analyses, above.0, below.0))
    }

    /// The first block that all paths from `block` reach.
    pub fn post_dominator<'ir>(&self, block: Block<'ir>) -> Option<Block<'ir>> {
        Block::non_null(llvm!(shim::rvtti_post_dominator(self.analyses, block.0)))
    }

    /// The innermost loop around `block`.
    pub fn loop_of<'ir>(&self, block: Block<'ir>) -> Option<Loop<'ir>> {
        Loop::non_null(llvm!(shim::rvtti_loop_of(self.analyses, block.0)))
    }

    /// The number of trips, if it is a small constant.
    pub fn constant_trips(&self, cycle: Loop) -> Option<u32> {
        Some(llvm!(shim::rvtti_constant_trips(self.analyses, cycle.0, false)))
            .filter(|&trips| trips > 0)
    }

    /// A bound on the number of trips, if there is a small one.
    pub fn most_trips(&self, cycle: Loop) -> Option<u32> {
        Some(llvm!(shim::rvtti_constant_trips(self.analyses, cycle.0, true)))
            .filter(|&trips| trips > 0)
    }

    /// Whether the trip in which the loop leaves by any exit can be computed ahead of it.
    pub fn has_trip_count(&self, cycle: Loop) -> bool {
        llvm!(shim::rvtti_has_trip_count(self.analyses, cycle.0))
    }

    /// Gives the loop a preheader if it has none and can have one.
    pub fn make_preheader<'ir>(&self, cycle: Loop<'ir>) -> Option<Block<'ir>> {
        Block::non_null(llvm!(shim::rvtti_make_preheader(self.analyses, cycle.0)))
    }

    /// Computes in the preheader, as an `i64`, how often the loop goes back to its header.
    pub fn expand_repeats<'ir>(&self, cycle: Loop<'ir>) -> Value<'ir> {
        assert!(self.has_trip_count(cycle) && self.make_preheader(cycle).is_some());
        Value::new(llvm!(shim::rvtti_expand_repeats(self.analyses, cycle.0)))
    }
}

impl<'ir> Loop<'ir> {
    /// The loop around this one.
    pub fn parent(self) -> Option<Self> {
        Self::non_null(llvm!(shim::rvtti_loop_parent(self.0)))
    }

    /// Whether `block` is in this loop or one inside it.
    pub fn contains(self, block: Block) -> bool {
        llvm!(shim::rvtti_loop_contains(self.0, block.0))
    }

    /// Its blocks, the header first.
    pub fn blocks(self) -> impl Iterator<Item = Block<'ir>> {
        let mut count = 0;
        let first = llvm!(shim::rvtti_loop_blocks(self.0, &mut count));
        // SAFETY: HANDLE; the loop owns `count` blocks.
        (0..count).map(move |index| Block::new(unsafe { *first.add(index) }))
    }

    /// The block where each trip starts.
    pub fn header(self) -> Block<'ir> {
        self.blocks().next().expect("a loop has a header")
    }

    /// The value of an option such as `llvm.loop.vectorize.width`; 1 if it is set without one.
    pub fn option(self, name: &str) -> Option<u64> {
        llvm!(shim::rvtti_loop_option(self.0, name.into())).try_into().ok()
    }
}

impl<'ir> Function<'ir> {
    /// The reachable blocks, each after all that dominate it.
    pub fn blocks_in_order(self) -> Vec<Block<'ir>> {
        let mut blocks = vec![std::ptr::null_mut(); self.blocks().count()];
        // SAFETY: HANDLE; there is room for every block.
        let count = unsafe { shim::rvtti_blocks_in_order(self.0, blocks.as_mut_ptr()) };
        blocks[..count].iter().map(|&block| Block::new(block)).collect()
    }

    /// Folds branches on constants and deletes what cannot run. Its handles must not be used again.
    pub fn remove_unreachable_blocks(self) {
        llvm!(shim::rvtti_remove_unreachable_blocks(self.0));
    }
}

impl<'ir> Block<'ir> {
    /// Puts a new block on the edge from this one to `to`, which a plain branch must make.
    pub fn split_edge(self, to: Self) -> Self {
        assert!(
            self.terminator().is(LLVMIsABranchInst) && self.successors().any(|next| next == to)
        );
        Self::new(llvm!(shim::rvtti_split_edge(self.0, to.0)))
    }

    /// The `phi`s at its start.
    pub fn phis(self) -> impl Iterator<Item = Value<'ir>> {
        self.instructions().take_while(|instruction| instruction.is(LLVMIsAPHINode))
    }
}

impl<'ir> Value<'ir> {
    /// Makes this instruction's users see a twin instead, where control came through its block.
    pub fn add_definitions(self, twins: &[(Self, Block<'ir>)]) {
        assert!(twins.iter().all(|twin| twin.0.ty() == self.ty()));
        let (mut values, mut blocks): (Vec<_>, Vec<_>) =
            twins.iter().map(|(value, block)| (value.0, block.0)).unzip();
        // SAFETY: HANDLE; both arrays have one entry for each twin.
        unsafe {
            shim::rvtti_add_definitions(
                self.instruction(),
                values.as_mut_ptr(),
                blocks.as_mut_ptr(),
                twins.len(),
            )
        }
    }

    /// Sets an option on the loop that this branch closes.
    pub fn set_loop_option(self, name: &str, value: Option<u16>) {
        llvm!(shim::rvtti_set_loop_option(
            self.instruction(),
            name.into(),
            value.map_or(-1, i32::from)
        ));
    }

    /// Says that this conditional branch nearly always goes to its first target.
    pub fn mark_likely(self) {
        self.set_odds(1 << 20);
    }

    /// Says that this conditional branch goes to its first target `odds` times as often.
    pub fn set_odds(self, odds: u32) {
        llvm!(shim::rvtti_set_odds(self.checked(LLVMIsABranchInst), odds));
    }

    /// The condition, if this is a branch with one.
    pub fn branch_condition(self) -> Option<Self> {
        let is_conditional = self.is(LLVMIsABranchInst) && llvm!(LLVMIsConditional(self.0)) != 0;
        is_conditional.then(|| Self::new(llvm!(LLVMGetCondition(self.0))))
    }

    /// What this `phi` takes from `block`.
    pub fn incoming_from(self, block: Block<'ir>) -> Option<Self> {
        self.incoming().find(|entry| entry.1 == block).map(|entry| entry.0)
    }
}
