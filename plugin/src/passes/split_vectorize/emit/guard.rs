//! Writes a guard as a chain of branches, each with only the code that its condition needs.

use super::Emitter;
use rvtti_ffi::ir::{Block, Builder, Value};
use rvtti_lanes::{Formula, Guard, Program};

/// The blocks that control goes to if a formula holds, and if it does not.
type Exits<'ir> = [Block<'ir>; 2];

struct Chain<'a, 'ir> {
    emitter: &'a Emitter<'a, 'ir>,
    program: &'a Program,
    input: &'a dyn Fn(usize) -> Option<Value<'ir>>,
    /// New blocks go ahead of this one.
    last: Block<'ir>,
}

impl<'ir> Emitter<'_, 'ir> {
    /// Ends the block with the tests of `guard`. Gives the block that goes to `fail`.
    pub fn guard(
        &self,
        mut block: Block<'ir>,
        guard: &Guard,
        input: &dyn Fn(usize) -> Option<Value<'ir>>,
        [pass, fail]: Exits<'ir>,
    ) -> Block<'ir> {
        let last = fail.insert_before();
        for test in guard.tests() {
            let (next, program) = (last.insert_before(), &test.program);
            let chain = Chain { emitter: self, program, input, last };
            chain.end(block, &test.formula, [next, last], &mut vec![None; program.insts.len()]);
            block = next;
        }
        Builder::at_end(block).jump(pass);
        Builder::at_end(last).jump(fail);
        last
    }
}

impl<'ir> Chain<'_, 'ir> {
    /// Ends `block` with `formula`. `values` are those that dominate it, and then both exits.
    fn end(
        &self,
        mut block: Block<'ir>,
        formula: &Formula<usize>,
        [yes, no]: Exits<'ir>,
        values: &mut [Option<Value<'ir>>],
    ) {
        let (parts, needs_all) = match formula {
            Formula::All(parts) => (parts, true),
            Formula::Any(parts) => (parts, false),
            &Formula::Is(output) => {
                let emitter = Emitter::new(block, self.emitter.lifted, self.emitter.family);
                let condition = self.program.outputs[output];
                emitter.compute(self.program, self.program.cone([condition]), self.input, values);
                let condition = values[condition.index()].expect("it has just been computed");
                return emitter
                    .builder
                    .branch(emitter.builder.freeze(condition), yes, no)
                    .mark_likely();
            }
        };
        let mut values = values.to_vec();
        for part in parts {
            let next = self.last.insert_before();
            self.end(block, part, if needs_all { [next, no] } else { [yes, next] }, &mut values);
            block = next;
        }
        Builder::at_end(block).jump(if needs_all { yes } else { no });
    }
}
