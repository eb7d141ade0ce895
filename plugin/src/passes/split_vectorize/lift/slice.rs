//! Lifts chosen values of several trips of a loop, and only what those need. No trip leaves the
//! loop, and every load of a stream happens: the idiom that asks makes that safe.
//!
//! The first inputs are the addresses of the streams in the first trip, and then the header's `phi`s.

use super::super::Vectorizer;
use super::super::idioms::{Exit, Role, Shape};
use super::{Lifted, Lifter};
use rustc_hash::FxHashMap;
use rvtti_ffi::ir::{Block, Opcode, Value};
use rvtti_lanes::{Access, Elem, Hints, IntTest, LaneOp, Val};
use smallvec::smallvec;

pub struct Slicer<'a, 'ir> {
    lifter: Lifter<'a, 'ir>,
    shape: &'a Shape<'ir>,
    inputs: Vec<Val>,
    trip: i64,
    values: FxHashMap<Value<'ir>, Val>,
    reached: FxHashMap<Block<'ir>, Val>,
}

impl<'a, 'ir> Slicer<'a, 'ir> {
    pub fn new(vectorizer: &Vectorizer<'a, 'ir>, shape: &'a Shape<'ir>) -> Option<Self> {
        let mut lifter = Lifter::new(vectorizer);
        let nowhere = lifter.module.context().pointer().poison();
        let inputs =
            shape.streams.iter().map(|_| nowhere).chain(shape.phis.iter().map(|phi| phi.0));
        let inputs = inputs.map(|input| Some(lifter.input(input, lifter.ty(input)?, &[])[0]));
        let inputs = inputs.collect::<Option<_>>()?;
        // As under a condition, nothing that can trap is lifted.
        lifter.when = Some(lifter.out.region.constant(Elem::I1, 1));
        (lifter.out.speculates, lifter.out.loads_ahead) = (true, true);
        let (values, reached) = Default::default();
        Some(Self { lifter, shape, inputs, trip: 0, values, reached })
    }

    /// Makes later questions about this trip.
    pub fn go_to(&mut self, trip: usize) {
        self.trip = trip as i64;
        self.values.clear();
        self.reached.clear();
    }

    pub fn finish(mut self, outputs: &[Vec<Val>]) -> Option<Lifted<'ir>> {
        outputs.iter().try_for_each(|lanes| self.lifter.out.region.output(lanes))?;
        self.lifter.passed(self.shape.latch().terminator())?;
        Some(self.lifter.out)
    }

    fn apply(&mut self, op: LaneOp, elem: Elem, args: &[Val]) -> Val {
        self.lifter.out.region.apply(op, elem, args, Hints::default())
    }

    pub fn truth(&mut self, truth: bool) -> Val {
        self.lifter.out.region.constant(Elem::I1, truth.into())
    }

    /// `condition` if `truth`, else its opposite.
    pub fn is(&mut self, condition: Val, truth: bool) -> Val {
        if truth { condition } else { self.lifter.not(condition) }
    }

    pub fn both(&mut self, a: Val, b: Val) -> Val {
        self.apply(LaneOp::And, Elem::I1, &[a, b])
    }

    pub fn any(&mut self, conditions: impl IntoIterator<Item = Val>) -> Val {
        let any = conditions.into_iter().reduce(|a, b| self.apply(LaneOp::Or, Elem::I1, &[a, b]));
        any.unwrap_or_else(|| self.truth(false))
    }

    /// Whether two conditions are known to be the same.
    pub fn agree(&mut self, a: Val, b: Val) -> bool {
        self.lifter.out.region.agree(a, b)
    }

    /// Whether an integer is `number`.
    pub fn equals(&mut self, val: Val, number: u64) -> Val {
        let region = &mut self.lifter.out.region;
        let number = region.constant(region.elem(val), number);
        self.apply(LaneOp::ICmp(IntTest::Eq), Elem::I1, &[val, number])
    }

    /// A condition as all ones or zeros, in a lane of the loop's widest load.
    pub fn mask(&mut self, condition: Val) -> Val {
        let elem = Elem::try_int(8 * self.shape.widest() as u32).expect("the size of a load");
        self.apply(LaneOp::SExt, elem, &[condition])
    }

    /// A number that the trip computes; a pointer becomes an integer.
    pub fn value(&mut self, value: Value<'ir>) -> Option<Val> {
        if let Some(&val) = self.values.get(&value) {
            return Some(val);
        }
        let elem = self.lifter.ty(value).filter(|ty| !ty.is_vector())?.elem;
        let number = if elem.is_pointer() { elem.as_int() } else { elem };
        let val = if let Some((index, load)) = self.shape.member(value) {
            let offset = load.offset + self.trip * self.shape.streams[index].step;
            let pointer = self.lifter.displaced(self.inputs[index], offset);
            let access = Access { align: 1, class: index, when: None };
            self.lifter.out.region.load(number, pointer, access)?
        } else if elem.is_pointer() {
            self.address(value, number)?
        } else if self.shape.has(value) {
            self.compute(value, elem)?
        } else {
            self.lifter.scalar(value)?
        };
        self.values.insert(value, val);
        Some(val)
    }

    fn address(&mut self, pointer: Value<'ir>, word: Elem) -> Option<Val> {
        if pointer.is_null() {
            return Some(self.lifter.out.region.constant(word, 0));
        }
        let pointer = (!self.shape.has(pointer)).then(|| self.lifter.scalar(pointer))??;
        Some(self.apply(LaneOp::PtrToInt, word, &[pointer]))
    }

    fn compute(&mut self, value: Value<'ir>, elem: Elem) -> Option<Val> {
        if let Some(at) = self.shape.phis.iter().position(|phi| phi.0 == value) {
            let Role::Steps(step) = self.shape.phis[at].1 else { return None };
            let gone = self.lifter.out.region.constant(elem, step.wrapping_mul(self.trip) as u64);
            let first = self.inputs[self.shape.streams.len() + at];
            return Some(self.apply(LaneOp::Add, elem, &[first, gone]));
        }
        match value.opcode()? {
            Opcode::LLVMLoad | Opcode::LLVMPtrToInt => None,
            Opcode::LLVMPHI => {
                let (block, mut entries) = (value.block()?, value.incoming());
                let first = self.value(entries.next()?.0)?;
                entries.try_fold(first, |rest, (own, from)| {
                    let (when, own) = (self.edge(from, block)?, self.value(own)?);
                    self.lifter.select(when, own, rest)
                })
            }
            _ => {
                let operands = value.inputs().map(|input| Some((input, self.value(input)?)));
                let operands = operands.collect::<Option<Vec<_>>>()?;
                // The lifter's own view of a pointer must come back afterwards.
                let hidden: Vec<_> = operands
                    .into_iter()
                    .map(|(input, val)| (input, self.lifter.values.insert(input, smallvec![val])))
                    .collect();
                self.lifter.run(value)?;
                for (input, before) in hidden.into_iter().rev() {
                    self.lifter.values.remove(&input);
                    self.lifter.values.extend(before.map(|lanes| (input, lanes)));
                }
                self.lifter.scalar(value)
            }
        }
    }

    /// Whether the trip comes to `block`.
    pub fn reaches(&mut self, block: Block<'ir>) -> Option<Val> {
        if let Some(&when) = self.reached.get(&block) {
            return Some(when);
        }
        let when = if self.lifter.context.dominates(block, self.shape.latch()) {
            self.truth(true)
        } else {
            let edges = block.predecessors().map(|from| self.edge(from, block));
            let edges = edges.collect::<Option<Vec<_>>>()?;
            self.any(edges)
        };
        self.reached.insert(block, when);
        Some(when)
    }

    /// Whether the trip goes from one block of the loop to another.
    pub fn edge(&mut self, from: Block<'ir>, to: Block<'ir>) -> Option<Val> {
        if from.successors().all(|next| next == to || !self.shape.blocks.contains(&next)) {
            return self.reaches(from);
        }
        self.goes(from, &|next| next == to)
    }

    /// Whether the trip goes from `from` to a block that `is_wanted`.
    fn goes(&mut self, from: Block<'ir>, is_wanted: &dyn Fn(Block<'ir>) -> bool) -> Option<Val> {
        let (terminator, wants_first) = (from.terminator(), is_wanted(from.successors().next()?));
        let taken = if let Some(condition) = terminator.branch_condition() {
            let condition = self.value(condition)?;
            self.is(condition, wants_first)
        } else {
            let subject = self.value(terminator.operand(0))?;
            let others = terminator.switch_cases().filter(|case| is_wanted(case.1) != wants_first);
            let others = others.map(|case| Some(self.equals(subject, case.0.as_int()?)));
            let others = others.collect::<Option<Vec<_>>>()?;
            let is_other = self.any(others);
            self.is(is_other, !wants_first)
        };
        let reached = self.reaches(from)?;
        Some(self.both(reached, taken))
    }

    /// Whether the trip takes `exit`, if it has taken none before.
    pub fn leaves(&mut self, exit: Exit<'ir>) -> Option<Val> {
        let Some((condition, leaves_if)) = exit.test else {
            let shape = self.shape;
            return self.goes(exit.block, &|next| !shape.blocks.contains(&next));
        };
        let (condition, reached) = (self.value(condition)?, self.reaches(exit.block)?);
        let taken = self.is(condition, leaves_if);
        Some(self.both(reached, taken))
    }
}
