//! A throwaway copy of part of a function, on which stock passes can be tried.

use crate::ir::{Block, Function, Value};
use crate::pass::PassContext;
use crate::shim;
use std::ptr::null_mut;

/// Where a [`Part`] ends.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum End<'ir> {
    /// Just before this instruction.
    Before(Value<'ir>),
    /// On the edge from the first block to the second.
    Edge(Block<'ir>, Block<'ir>),
}

/// Code with one way in. Results that are not computed on every way to its end are dropped.
pub struct Part<'ir> {
    /// Its blocks.
    pub blocks: Vec<Block<'ir>>,
    /// Its first instruction.
    pub first: Value<'ir>,
    /// Where it ends.
    pub end: End<'ir>,
    /// The values that are still needed afterwards.
    pub results: Vec<Value<'ir>>,
    /// The stack objects that nothing reads afterwards.
    pub locals: Vec<Value<'ir>>,
}

/// Owns the copy, which is a function of its own until this is dropped.
pub struct Scratch<'a> {
    context: &'a PassContext,
    function: Function<'a>,
}

impl PassContext {
    /// Copies `part` and runs the function pipeline `passes` on the copy, with remarks muted.
    pub fn scratch<'a>(&'a self, part: &Part, passes: &str) -> Scratch<'a> {
        let mut blocks: Vec<_> = part.blocks.iter().map(|block| block.0).collect();
        let [mut results, mut locals] = [&part.results, &part.locals]
            .map(|values| values.iter().map(|value| value.instruction()).collect::<Vec<_>>());
        let (end, exit) = match part.end {
            End::Before(instruction) => (instruction.instruction(), null_mut()),
            End::Edge(_, to) => (null_mut(), to.0),
        };
        let raw = shim::RvttiPart {
            blocks: blocks.as_mut_ptr(),
            block_count: blocks.len(),
            first: part.first.instruction(),
            end,
            exit,
            results: results.as_mut_ptr(),
            result_count: results.len(),
            locals: locals.as_mut_ptr(),
            local_count: locals.len(),
        };
        // SAFETY: HANDLE; each count is its array's.
        let function =
            Function::new(unsafe { shim::rvtti_make_scratch(self.analyses, raw, passes.into()) });
        Scratch { context: self, function }
    }
}

impl Scratch<'_> {
    /// The copy. The context's analyses work on it.
    pub fn function(&self) -> Function<'_> {
        self.function
    }
}

impl Drop for Scratch<'_> {
    fn drop(&mut self) {
        llvm!(shim::rvtti_erase_scratch(self.context.analyses, self.function.0));
    }
}
