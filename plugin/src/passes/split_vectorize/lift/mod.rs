//! Runs IR on paper, into a region: loops are unrolled and branches become conditions.

mod accesses;
mod branches;
mod remainders;
mod slice;
mod tables;
mod trails;
mod trips;
mod values;
mod walk;

pub use branches::{is_call, is_dead_end};
pub use slice::Slicer;
pub use trips::{Rows, Version, lift_trips};
pub use values::locate;
pub use walk::{MOST_UNROLLED_TRIPS, Reach, Walked, lift_blocks};

use super::Vectorizer;
use super::ahead::ReadAhead;
use rustc_hash::{FxHashMap, FxHashSet};
use rvtti_ffi::ir::{Block, FastMath, Module, Opcode, Value};
use rvtti_ffi::pass::PassContext;
use rvtti_ffi::scratch::End;
use rvtti_lanes::target::Family;
use rvtti_lanes::{Elem, Region, Val};
use smallvec::SmallVec;

/// The lanes of a value; one for a scalar.
type Lanes = SmallVec<[Val; 2]>;

/// A value from outside, or one lane of it.
#[derive(Clone, Copy)]
pub struct Input<'ir> {
    pub value: Value<'ir>,
    pub lane: Option<usize>,
}

/// An integer from outside, and the value that a version of the code takes it to have.
pub type Fixed<'ir> = (Value<'ir>, u64);

/// Accesses that alias analysis cannot tell apart, and one of them.
#[derive(Clone, Copy)]
pub struct Class<'ir> {
    pub base: Value<'ir>,
    pub access: Value<'ir>,
}

/// A region, and the IR that its parts stand for.
pub struct Lifted<'ir> {
    pub region: Region,
    pub inputs: Vec<Input<'ir>>,
    /// The instruction for each of the region's outputs.
    pub outputs: Vec<Value<'ir>>,
    /// Address arithmetic that later code uses too, operands first. It moves ahead of the region,
    /// since as an output it would no longer show how those addresses relate.
    pub hoisted: Vec<Value<'ir>>,
    /// The instruction that each of the region's values came from.
    pub origins: Vec<Value<'ir>>,
    pub classes: Vec<Class<'ir>>,
    pub blocks: Vec<Block<'ir>>,
    /// The loads and stores, each once.
    pub accesses: Vec<Value<'ir>>,
    /// Stack objects whose life starts in the region, and those whose life ends in it.
    pub born: Vec<Value<'ir>>,
    pub dead: Vec<Value<'ir>>,
    /// Stack objects that nothing reads afterwards.
    pub locals: Vec<Value<'ir>>,
    /// The fast-math flags that all arithmetic has.
    pub fast_math: FastMath,
    /// Whether values are computed that the source would not compute or not use. Poison in those
    /// must not spread.
    pub speculates: bool,
    /// Whether it loads what the source only loads under a condition.
    pub loads_ahead: bool,
    /// How it reads what may lie outside an object, if it does.
    pub ahead: Option<ReadAhead>,
    /// The alias scopes that start anew in the region.
    pub scopes: Vec<Value<'ir>>,
}

struct Lifter<'a, 'ir> {
    out: Lifted<'ir>,
    context: &'a PassContext,
    module: Module<'ir>,
    /// The latest lanes of each value.
    values: FxHashMap<Value<'ir>, Lanes>,
    /// The instructions that have run, in the order in which they first did.
    inside: Vec<Value<'ir>>,
    /// The number of each of them.
    sites: FxHashMap<Value<'ir>, usize>,
    /// The IR value of each input and load, which may be the base of an address.
    bases: FxHashMap<Val, Value<'ir>>,
    class_keys: Vec<(Value<'ir>, [Option<Value<'ir>>; 3])>,
    fixed: Vec<Fixed<'ir>>,
    /// The tables that were looked at, as entries of some type.
    curves: FxHashMap<(Value<'ir>, Elem), Option<tables::Curve>>,
    /// The condition under which the current block runs.
    when: Option<Val>,
    /// How many instructions of the block that is being entered have run on the ways into it.
    run_early: usize,
    family: Family,
    /// Whether the back end may approximate a division that has no fast-math flags.
    estimates_quotients: bool,
    steps: usize,
    most_steps: usize,
}

/// The most instructions that one region runs.
const MOST_STEPS: usize = 9000;

impl<'a, 'ir> Lifter<'a, 'ir> {
    fn new(vectorizer: &Vectorizer<'a, 'ir>) -> Self {
        let (function, context) = (vectorizer.function, vectorizer.context);
        let module = function.module();
        let (inputs, outputs, origins, classes, blocks, accesses, born, dead, locals) =
            Default::default();
        let out = Lifted {
            region: Region::new(module.pointer_bits(), !module.is_little_endian()),
            inputs,
            outputs,
            hoisted: Vec::new(),
            origins,
            classes,
            blocks,
            accesses,
            born,
            dead,
            locals,
            fast_math: FastMath::ALL,
            speculates: false,
            loads_ahead: false,
            ahead: None,
            scopes: Vec::new(),
        };
        let (values, inside, sites, bases, class_keys) = Default::default();
        Self {
            out,
            context,
            module,
            values,
            inside,
            sites,
            bases,
            class_keys,
            fixed: Vec::new(),
            curves: FxHashMap::default(),
            when: None,
            run_early: 0,
            family: vectorizer.machine.family,
            estimates_quotients: function.string_attribute("unsafe-fp-math") == Some("true"),
            steps: 0,
            most_steps: MOST_STEPS,
        }
    }

    /// Notes that `instruction` has run, and made all values that have no origin yet.
    fn passed(&mut self, instruction: Value<'ir>) -> Option<()> {
        self.out.origins.resize(self.out.region.scalar().insts.len(), instruction);
        let site = *self.sites.entry(instruction).or_insert_with(|| {
            self.inside.push(instruction);
            self.inside.len()
        });
        self.out.region.attribute(site);
        self.steps += 1;
        (self.steps <= self.most_steps).then_some(())
    }

    fn enter(&mut self, block: Block<'ir>) {
        if !self.sites.contains_key(&block.terminator()) && !self.out.blocks.contains(&block) {
            self.out.blocks.push(block);
        }
    }

    /// Whether `user` needs `value` after a region that ends at `end`.
    fn is_used_later(&self, value: Value<'ir>, user: Value<'ir>, end: End<'ir>) -> bool {
        let block = user.block().expect("instructions use instructions");
        let is_left_behind = |from: Block<'ir>| {
            self.sites.contains_key(&from.terminator()) && end != End::Edge(from, block)
        };
        if user.opcode() == Some(Opcode::LLVMPHI) {
            return user
                .incoming()
                .any(|(incoming, from)| incoming == value && !is_left_behind(from));
        }
        let is_side_exit = || {
            branches::is_dead_end(block)
                && block.predecessors().all(is_left_behind)
                && !self.out.blocks.contains(&block)
        };
        !self.sites.contains_key(&user) && !is_side_exit()
    }

    fn add_output(&mut self, value: Value<'ir>) -> Option<()> {
        let lanes = self.lanes(value)?;
        self.out.outputs.push(value);
        self.out.region.output(&lanes)
    }

    /// Ends the region at `end`, with an output for all that is used afterwards.
    fn finish(mut self, end: End<'ir>) -> Option<Lifted<'ir>> {
        let mut movable = FxHashSet::default();
        for &value in &self.inside {
            let is_known =
                |operand| !self.sites.contains_key(&operand) || movable.contains(&operand);
            // Other code comes to a shared tail without passing the region's start.
            let is_own = |block| self.context.dominates(self.out.blocks[0], block);
            if values::is_linear(value)
                && value.operands().all(is_known)
                && value.block().is_some_and(is_own)
            {
                movable.insert(value);
            }
        }
        let mut hoisted = FxHashSet::default();
        for value in self.inside.clone().into_iter().rev() {
            let is_used = value
                .users()
                .any(|user| hoisted.contains(&user) || self.is_used_later(value, user, end));
            if is_used && movable.contains(&value) {
                hoisted.insert(value);
            } else if is_used {
                self.add_output(value)?;
            }
        }
        self.out.hoisted =
            self.inside.iter().copied().filter(|value| hoisted.contains(value)).collect();
        self.discard_locals(false);
        Some(self.out)
    }
}
