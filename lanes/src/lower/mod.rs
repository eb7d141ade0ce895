//! Turns packs into instructions on registers.
//!
//! A register of a pack is made when something asks for one of its lanes, so packs that an idiom
//! looks through are never made.

mod builder;
mod estimate;
mod fetch;
mod gather;
mod loads;
mod operations;
mod poison;
mod reduce;
mod schedule;
mod stores;
mod sums;

pub use builder::price;
pub use estimate::{Pace, Recent, estimate};
pub use schedule::{Lowered, Touch};

use crate::graph::{Graph, Kind, Node, StreamId};
use crate::pack::{Facts, Form, PackId, Packing, Policy, RequestId, Source, Subject};
use crate::region::Memory;
use crate::simplify::Body;
use crate::target::Target;
use crate::{Elem, LaneOp, Val};
use builder::Builder;
use itertools::Itertools;
use rustc_hash::FxHashMap;

/// Registers are made by recursion, which stops at this depth.
const DEEPEST: u32 = 120;

/// What lowering needs besides the packs.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub subject: Subject<'a>,
    pub memory: &'a Memory,
    pub target: Target<'a>,
    /// Inputs that a loop keeps as vectors, each with the output that it gets next.
    pub accumulators: &'a [(Node, usize)],
    pub recent: &'a [Recent],
}

struct Lowering<'a> {
    graph: &'a Graph,
    body: &'a Body,
    facts: &'a Facts,
    memory: &'a Memory,
    packing: &'a Packing,
    accumulators: &'a [(Node, usize)],
    recent: &'a [Recent],
    policy: Policy,
    builder: Builder<'a>,
    registers: FxHashMap<(PackId, usize), Val>,
    fetched: FxHashMap<(Vec<Source>, u32), Val>,
    /// Where each load and store starts.
    touched: FxHashMap<Val, (StreamId, i64)>,
    depth: u32,
}

/// The program for `packing`; `None` if it needs something that cannot be made.
pub fn lower(context: Context, packing: &Packing, policy: Policy) -> Option<Lowered> {
    let Context {
        subject: Subject { graph, body, facts, .. },
        memory,
        target,
        accumulators,
        recent,
    } = context;
    let builder = Builder::new(target, memory.big_endian);
    let (registers, fetched, touched) = Default::default();
    let mut lowering = Lowering {
        graph,
        body,
        facts,
        memory,
        packing,
        accumulators,
        recent,
        policy,
        builder,
        registers,
        fetched,
        touched,
        depth: 0,
    };
    lowering.make_long_chains()?;
    let stores = lowering.stores()?;
    let outputs =
        (0..body.outputs.len()).map(|index| lowering.output(index)).collect::<Option<Vec<_>>>()?;
    Some(schedule::schedule(&lowering.builder, memory, &lowering.touched, stores, &outputs))
}

impl Lowering<'_> {
    /// Makes registers along the way from the leaves, so that no later recursion is deep.
    fn make_long_chains(&mut self) -> Option<()> {
        let packs = &self.packing.packs;
        if packs.len() > DEEPEST as usize / 2 {
            for (index, pack) in packs.iter().enumerate().rev() {
                if !matches!(pack.form, Form::Reduce { .. } | Form::Plain { kind: Kind::Mul, .. }) {
                    (0..pack.held.len())
                        .try_for_each(|at| self.register_with(PackId::at(index), at).map(drop))?;
                }
            }
        }
        Some(())
    }

    fn sources(&self, request: RequestId, positions: &[usize]) -> Vec<Source> {
        positions
            .iter()
            .map(|&position| self.packing.source(self.graph, request, position))
            .collect()
    }

    fn all_sources(&self, request: RequestId) -> Vec<Source> {
        self.sources(request, &(0..self.packing.len_of(request)).collect_vec())
    }

    /// The register of a pack that holds one position, and its lane there.
    fn register_with(&mut self, id: PackId, position: usize) -> Option<(Val, usize)> {
        let pack = &self.packing.packs[id.index()];
        let (length, size) = (pack.held.len(), self.policy.register_bytes);
        let lanes = size * 8 / pack.widest as usize;
        let blocks = size.div_ceil(self.builder.target.isa.block_bytes);
        let span =
            self.policy.unpacked_from.filter(|&span| span > lanes && length.is_multiple_of(span));
        let (span, blocks) = span.map_or((lanes, 1), |span| (span, blocks));
        // Each block of the register takes its lanes from its own part of the span.
        let (part, share) = (span / blocks, lanes / blocks);
        let first = position / span * span + position % part / share * share;
        let lane = position % span / part * share + position % share;
        if let Some(&val) = self.registers.get(&(id, first)) {
            return Some((val, lane));
        }
        let count = lanes.min((length - first).next_power_of_two());
        let positions =
            (0..count).map(|lane| first + lane / share * part + lane % share).collect_vec();
        self.depth += 1;
        let outer = std::mem::replace(&mut self.builder.origin, self.graph.origin_of(pack.lead));
        let val = (self.depth < DEEPEST).then(|| self.compute(pack, &positions))??;
        (self.builder.origin, self.depth) = (outer, self.depth - 1);
        self.registers.insert((id, first), self.builder.keep(val));
        Some((val, lane))
    }

    fn output(&mut self, index: usize) -> Option<Val> {
        let (nodes, elem) = &self.body.outputs[index];
        let mut sources = self.all_sources(self.packing.seeds.outputs[index]);
        if self.accumulators.iter().any(|accumulator| accumulator.1 == index) {
            return self.accumulate(sources[0], elem.bits());
        }
        if elem.is_pointer() {
            let base = self.leaf(nodes[0])?;
            return self.offset(base, nodes[1]);
        }
        sources.resize(nodes.len().next_power_of_two(), Source::Any);
        let val = self.fetch(&sources, elem.bits().max(8))?;
        let val = match elem {
            Elem::I1 => self.builder.lanewise(LaneOp::Trunc, Elem::I8, Elem::I1, &[val]),
            _ => self.builder.view(val, *elem),
        };
        Some(self.builder.slice(val, 0, nodes.len()))
    }
}
