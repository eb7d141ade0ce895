//! Records scalar code as it would run, and builds its lane graph on the way.

mod ahead;
mod arithmetic;
mod division;
mod memory;
mod risks;
mod shortcuts;

pub(crate) use memory::{Event, Memory, Store};
pub(crate) use risks::Risk;

use crate::graph::{Graph, Kind, Linear, Node};
use crate::{Elem, Inst, LaneOp, Op, Program, Range, Val};
use itertools::Itertools;

/// The shortest row that is worth a version in which its elements are neighbours.
const LEAST_STRIDED: i64 = 8;

/// What the source promises about an operation.
#[derive(Clone, Copy, Default)]
pub struct Hints {
    /// The signed result does not overflow.
    pub no_signed_wrap: bool,
    /// The result is part of an address, where linear forms matter more than tight ranges.
    pub is_index: bool,
}

/// What is known of one load or store.
#[derive(Clone, Copy)]
pub struct Access {
    /// Its alignment.
    pub align: u32,
    /// Names its base pointer and type to [`crate::Setting::may_alias`].
    pub class: usize,
    /// The condition under which it happens; always, if there is none.
    pub when: Option<Val>,
}

/// Straight-line scalar code, with loops unrolled and branches turned into conditions.
#[derive(Clone)]
pub struct Region {
    pub(crate) graph: Graph,
    pub(crate) scalar: Program,
    pub(crate) memory: Memory,
    /// The signed range of each input.
    pub(crate) inputs: Vec<(Val, Range)>,
    /// Conditions that the code relies on.
    pub(crate) assumptions: Vec<Val>,
    /// Values that are widened into addresses, on the promise that they do not overflow.
    pub(crate) indices: Vec<Val>,
    /// See `Body::outputs`.
    pub(crate) outputs: Vec<(Vec<Node>, Elem)>,
    /// For each value, the instruction of the source that made it.
    pub(crate) sites: Vec<usize>,
    /// The slots of scalar work that vector code saves and that is not recorded, such as branches.
    pub unrecorded_slots: f32,
    nodes: Vec<Node>,
    /// Whether each value's node is its signed value, not only its low bits.
    exact: Vec<bool>,
    /// Whether each value depends on memory.
    from_memory: Vec<bool>,
}

impl Region {
    /// An empty region.
    pub fn new(pointer_bits: u32, big_endian: bool) -> Self {
        Self {
            graph: Graph::new(pointer_bits),
            scalar: Program::default(),
            memory: Memory::new(big_endian),
            inputs: Vec::new(),
            assumptions: Vec::new(),
            indices: Vec::new(),
            outputs: Vec::new(),
            sites: Vec::new(),
            unrecorded_slots: 0.0,
            nodes: Vec::new(),
            exact: Vec::new(),
            from_memory: Vec::new(),
        }
    }

    /// The code recorded so far.
    pub fn scalar(&self) -> &Program {
        &self.scalar
    }

    /// The type of a value.
    pub fn elem(&self, val: Val) -> Elem {
        self.scalar[val].ty.elem
    }

    pub(crate) fn node(&self, val: Val) -> Node {
        self.nodes[val.index()]
    }

    pub(crate) fn is_exact(&self, val: Val) -> bool {
        self.exact[val.index()]
    }

    fn record(&mut self, op: Op, elem: Elem, args: &[Val], node: Node) -> Val {
        let bits = elem.bits();
        let known = self.graph.as_const(node).is_some();
        let node = if known || bits == 1 { self.graph.wrap(node, bits, true) } else { node };
        self.nodes.push(node);
        let reads =
            matches!(op, Op::Load { .. }) || args.iter().any(|&arg| self.depends_on_memory(arg));
        self.from_memory.push(reads && !known);
        self.exact.push(self.graph.range(node).fits(bits, true));
        let val = Val::at(self.scalar.insts.len());
        self.graph.origin = Val::at(val.index() + 1);
        self.scalar.push(Inst { op, ty: elem.times(1), args: args.into() }, val)
    }

    /// The next input; they are numbered from zero. `range` bounds its signed value.
    pub fn input(&mut self, elem: Elem, range: Range) -> Val {
        let (index, range) =
            (self.inputs.len(), Range::of_type(elem.bits(), true).intersect(range));
        let node = self.graph.intern(Kind::Input { index, elem }, &[], range);
        let val = self.record(Op::Input(index), elem, &[], node);
        self.inputs.push((val, range));
        val
    }

    /// A number, from its bits.
    pub fn constant(&mut self, elem: Elem, bits: u64) -> Val {
        let node = self.graph.constant(bits.into());
        self.record(Op::Const([Some(elem.truncate(bits.into()))].into()), elem, &[], node)
    }

    /// The signed value of `val`, if it is always the same.
    pub fn known(&self, val: Val) -> Option<i64> {
        self.graph.as_const(self.node(val)).map(|value| value as i64)
    }

    /// An operation with a result of type `elem`.
    pub fn apply(&mut self, op: LaneOp, elem: Elem, args: &[Val], hints: Hints) -> Val {
        let node = self.compute(op, elem, args, hints);
        let val = self.record(Op::Lane(op), elem, args, node);
        let keeps_exact = match op {
            LaneOp::Add | LaneOp::Sub | LaneOp::Mul => hints.no_signed_wrap,
            LaneOp::Shl => hints.no_signed_wrap && self.known(args[1]).is_some(),
            _ => false,
        };
        self.exact[val.index()] |= keeps_exact && args.iter().all(|&arg| self.is_exact(arg));
        val
    }

    /// The same bits as another type of the same width.
    pub fn bitcast(&mut self, val: Val, elem: Elem) -> Val {
        self.record(Op::Bitcast, elem, &[val], self.node(val))
    }

    /// `pointer` plus `bytes`, an integer as wide as a pointer.
    pub fn offset(&mut self, pointer: Val, bytes: Val) -> Val {
        let node = self.graph.plus(self.node(pointer), self.node(bytes));
        self.record(Op::Offset, self.elem(pointer), &[pointer, bytes], node)
    }

    /// The input or load that `pointer` is based on, and its distance from it if that is constant.
    pub fn base_of(&mut self, pointer: Val) -> Option<(Val, Option<i64>)> {
        let form = self.graph.linear(self.node(pointer));
        let base = memory::base_of(&self.graph, &form)?;
        Some((self.graph.origin_of(base), (form.terms.len() == 1).then_some(form.constant)))
    }

    /// Whether two pointers are always the same.
    pub fn are_equal(&mut self, a: Val, b: Val) -> bool {
        self.graph.linear(self.node(a)) == self.graph.linear(self.node(b))
    }

    /// Says that the values since the last call come from one instruction of the source, which a
    /// loop may run many times.
    pub fn attribute(&mut self, site: usize) {
        self.sites.resize(self.scalar.insts.len(), site);
    }

    /// Declares that `bytes` bytes from the input `base` on can be read.
    pub fn declare_readable(&mut self, base: Val, bytes: u64) {
        self.memory.extents.insert(self.node(base), bytes);
    }

    /// Declares that later code does not read what is stored through the input `base`.
    pub fn discard_stores(&mut self, base: Val) {
        self.memory.discarded.push(self.node(base));
    }

    /// Whether anything that was in memory before the region is read through the input `base`.
    pub fn reads_initial(&self, base: Val) -> bool {
        self.memory.reads_initial(self.node(base))
    }

    /// The size of the value that was stored at `pointer`, if one starts there.
    pub fn stored_size(&mut self, pointer: Val) -> Option<usize> {
        let (stream, offset) = self.memory.locate(&mut self.graph, self.nodes[pointer.index()])?;
        self.memory.stored_size(stream, offset)
    }

    /// A load; `None` if its address or what it overlaps cannot be followed.
    pub fn load(&mut self, elem: Elem, pointer: Val, access: Access) -> Option<Val> {
        let event = self.event(elem, pointer, access)?;
        let node = self.memory.load(&mut self.graph, event)?;
        let args: Vec<Val> = [pointer].into_iter().chain(access.when).collect();
        Some(self.record(Op::Load { align: access.align }, elem, &args, node))
    }

    /// A store; `None` as for a load.
    pub fn store(&mut self, pointer: Val, value: Val, access: Access) -> Option<()> {
        let (elem, node) = (self.elem(value), self.node(value));
        let event = self.event(elem, pointer, access)?;
        self.memory.store(&mut self.graph, event, node)?;
        let args: Vec<Val> = [pointer, value].into_iter().chain(access.when).collect();
        self.record(Op::Store { align: access.align }, elem, &args, node);
        Some(())
    }

    fn event(&mut self, elem: Elem, pointer: Val, access: Access) -> Option<Event> {
        let (stream, offset) = self.memory.locate(&mut self.graph, self.nodes[pointer.index()])?;
        let when = match access.when {
            Some(condition) => self.node(condition),
            None => self.graph.constant(-1),
        };
        let time = Val::at(self.scalar.insts.len());
        let event = Event {
            stream,
            offset,
            elem,
            when,
            time,
            access,
            is_store: false,
            is_forwarded: false,
        };
        (elem != Elem::I1).then_some(event)
    }

    /// Whether a value is computed from what a load gave.
    pub fn depends_on_memory(&self, val: Val) -> bool {
        self.from_memory[val.index()]
    }

    /// Makes the vector code depend on `condition`; the scalar code runs where it fails.
    /// `None` if the condition cannot be tested first.
    pub fn assume(&mut self, condition: Val) -> Option<()> {
        let may_trap = |node: Node| matches!(self.graph[node].kind, Kind::Div | Kind::Rem);
        let is_testable = !self.depends_on_memory(condition)
            && !self.graph.cone([self.node(condition)]).into_iter().any(may_trap);
        is_testable.then(|| self.assumptions.push(condition))
    }

    /// Adds an output: a scalar, or the lanes of a vector. `None` for a pointer with no one base.
    pub fn output(&mut self, lanes: &[Val]) -> Option<()> {
        let elem = self.elem(lanes[0]);
        let mut nodes: Vec<Node> = lanes.iter().map(|&val| self.node(val)).collect();
        if elem.is_pointer() {
            let form = self.graph.linear(nodes[0]);
            let base = memory::base_of(&self.graph, &form)?;
            nodes = vec![base, self.graph.of_linear(&form.plus(&Linear::of(base), -1))];
        }
        self.scalar.outputs.extend(lanes);
        self.outputs.push((nodes, elem));
        Some(())
    }

    /// The type of each run of accesses before `time` that lie close enough together for a vector.
    fn runs(&self, time: Val) -> Vec<Elem> {
        let events =
            self.memory.events.iter().filter(|event| event.time < time && !event.elem.is_pointer());
        let places = events.map(|event| (event.is_store, event.stream, event.elem, event.offset));
        let places = places.sorted_unstable().dedup().collect_vec();
        let runs = places.chunk_by(|a, b| {
            (a.0, a.1, a.2) == (b.0, b.1, b.2) && b.3 - a.3 <= 4 * a.2.bytes() as i64
        });
        runs.filter(|run| run.len() >= if run[0].2.is_float() { 2 } else { 4 })
            .map(|run| run[0].2)
            .collect()
    }

    /// Whether the code before `time` is worth a try.
    pub fn has_alike(&self, time: Val) -> bool {
        !self.runs(time).is_empty()
    }

    /// Whether most of its accesses look data up in tables, which lanes can only do one by one.
    pub fn is_mostly_lookups(&self) -> bool {
        let (graph, memory) = (&self.graph, &self.memory);
        let mut is_loaded = vec![false; graph.len()];
        for node in (0..graph.len()).map(Node::at) {
            is_loaded[node.index()] = matches!(graph[node].kind, Kind::Load { .. })
                || graph[node].args.iter().any(|arg| is_loaded[arg.index()]);
        }
        let index_of = |event: &Event| {
            let mut terms = memory[event.stream].form.terms.iter().map(|term| term.0);
            terms.rfind(|&term| !graph.is_pointer(term) && is_loaded[term.index()])
        };
        let loads = memory.events.iter().filter(|event| !event.is_store);
        let indices = loads.filter_map(index_of).collect_vec();
        // A stride that is loaded is the same for many accesses.
        3 * indices.len() >= memory.events.len()
            && 4 * indices.iter().unique().count() > indices.len()
    }

    /// The numbers of two inputs: one that a row of stores is spaced by, in elements, and one that
    /// goes across the row. Such code is written for both directions, so that one or the other is 1.
    pub fn strides(&self) -> Option<[usize; 2]> {
        let first = self.memory.events.iter().find(|event| event.is_store)?;
        let (own, size) = (&self.memory[first.stream], first.elem.bytes() as i64);
        let kin = self.memory.streams.iter().filter(|other| other.base == own.base);
        let distances = kin.map(|other| other.form.clone().plus(&own.form, -1).terms).collect_vec();
        let strides = distances.iter().flatten().map(|term| term.0).unique().collect_vec();
        let spaces_a_row = |&&stride: &&Node| {
            (1..LEAST_STRIDED)
                .all(|at| distances.iter().any(|terms| terms[..] == [(stride, at * size)]))
        };
        let along = *strides.iter().find(spaces_a_row)?;
        let across = strides.into_iter().filter(|&other| other != along).exactly_one().ok()?;
        match [along, across].map(|stride| &self.graph[stride].kind) {
            [&Kind::Input { index: along, .. }, &Kind::Input { index: across, .. }] => {
                Some([along, across])
            }
            _ => None,
        }
    }

    /// The widest type that is accessed in runs.
    pub fn widest_in_runs(&self) -> Option<Elem> {
        self.runs(Val::at(self.scalar.insts.len())).into_iter().max_by_key(|elem| elem.bytes())
    }

    /// The first access that only a branch can do safely: a conditional store, or a conditional
    /// load of what may not be there. `can_mask` says whether a run of so many can be done by lane.
    /// If it `may_gate`, many alike accesses need no branch either: each goes to a harmless address
    /// where its condition fails.
    pub fn first_needing_branch(
        &self,
        can_mask: impl Fn(Elem, usize) -> bool,
        may_gate: bool,
    ) -> Option<Val> {
        self.memory.first_needing_branch(&self.graph, can_mask, may_gate)
    }
}
