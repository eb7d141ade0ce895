//! Finds the cheapest plan for a region. Every budget counts steps, so results are reproducible.

mod attempts;
mod bets;
mod loops;

use crate::check::{self, Reference};
use crate::graph::{Fold, Graph, Kind, Node};
use crate::guard::{Formula, Guard, Guarding, Repetition, Test, formula_of, premises};
use crate::lower::{self, Lowered, Pace, Recent};
use crate::region::Store;
use crate::simplify::{Body, Sharing, butterflies, scans, simplify};
use crate::target::Target;
use crate::{Elem, LaneOp, Op, Program, Range, Region, Val};
use attempts::Attempts;
use bets::Stake;
use itertools::Itertools;

/// An input of a loop's body, and the output that it gets for the next run.
#[derive(Clone, Copy, Debug)]
pub struct Carried {
    /// The number of the input.
    pub input: usize,
    /// The number of the output.
    pub output: usize,
}

/// A carried value that the loop keeps as a vector.
#[derive(Clone, Copy, Debug)]
pub struct Accumulator {
    /// The number of the input.
    pub input: usize,
    /// The number of the output.
    pub output: usize,
    /// What combines the lanes into the value.
    pub op: LaneOp,
}

/// What a plan is made for.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    /// The machine.
    pub target: Target<'a>,
    /// Whether accesses of two classes, with different bases, can overlap.
    pub may_alias: &'a dyn Fn(usize, usize) -> bool,
    /// What the region is.
    pub role: Role<'a>,
}

/// What a region is, and what it carries from one run to the next.
#[derive(Clone, Copy)]
pub enum Role<'a> {
    /// It runs once.
    Block,
    /// The body of a loop.
    Loop(&'a [Carried]),
    /// Trips that a loop leaves over. They run once, and are not worth a long search.
    Tail(&'a [Carried]),
}

impl<'a> Setting<'a> {
    fn repeats(&self) -> Option<&'a [Carried]> {
        if let Role::Loop(carried) = self.role { Some(carried) } else { None }
    }
}

/// Vector code for a region.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The code, with the region's inputs and outputs.
    pub program: Program,
    /// When it may run. A loop's guard has one more input: the number of runs after the first.
    pub guard: Option<Guard>,
    /// The inputs and outputs that are vectors.
    pub accumulators: Vec<Accumulator>,
    /// The price of one run; outside a loop, with the guard.
    pub slots: f32,
    /// The price of the guard.
    pub guard_slots: f32,
    /// The inputs and loads of the region that the guard bets on, and their ranges.
    pub narrowed: Vec<(Val, Range)>,
}

/// Why there is no plan.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Declined {
    /// No operation occurs often enough.
    NothingAlike,
    /// Most accesses look data up in tables.
    Lookups,
    /// Scalar code is about as cheap.
    NoGain,
    /// No test can tell whether the accesses overlap.
    Overlap,
}

/// A plan must take no more than this share of the scalar code's price, less a fixed amount.
const REQUIRED_SHARE: f32 = 0.8;
const REQUIRED_SLOTS: f32 = 2.0;
/// An update in place of no more elements than this is bound by latency.
const TINY_UPDATE: usize = 4;
/// A guard is mostly scalar work beside vector work, and LLVM shortens it further.
const GUARD_WEIGHT: f32 = 0.6;
/// A test for the usual strides goes first if it costs less than this share of the general one.
const QUICKER_SHARE: f32 = 0.85;

/// One way to vectorize, before it is checked.
struct Candidate {
    lowered: Lowered,
    slots: f32,
    accumulators: Vec<Accumulator>,
}

struct Search<'a> {
    region: &'a Region,
    setting: Setting<'a>,
    repetition: Option<Repetition>,
    /// Whether it is a block that stores to places which it has read.
    is_in_place: bool,
    recent: Vec<Recent>,
}

/// The best plan for `region`. It is not checked yet.
pub fn plan(region: &Region, setting: Setting) -> Result<Plan, Declined> {
    let mut graph = region.graph.clone();
    let search = Search::new(region, setting, &mut graph);
    search.best(graph.clone(), graph, &[], f32::INFINITY)
}

/// A plan that costs less than `limit` by betting that some wide inputs are small.
pub fn bold_plan(region: &Region, setting: Setting, limit: f32) -> Option<Plan> {
    let mut graph = region.graph.clone();
    let search = Search::new(region, setting, &mut graph);
    let body = Body::of(region).prepared(&mut graph);
    let can_test = |leaf| {
        search.repetition.as_ref().is_none_or(|repetition| repetition.is_invariant(&graph, leaf))
            && !region.memory.is_risky(&graph, leaf)
    };
    let stakes = bets::propose(&graph, &body, can_test)?;
    let mut narrow = graph.clone();
    for stake in &stakes {
        stake.leaves.iter().for_each(|&leaf| narrow.tighten(leaf, stake.range));
    }
    let narrowed = (0..region.scalar.insts.len()).map(Val::at).filter_map(|val| {
        let is_leaf = matches!(region.scalar[val].op, Op::Input(_) | Op::Load { .. });
        let node =
            |signed| is_leaf.then(|| graph.wrap(region.node(val), region.elem(val).bits(), signed));
        let nodes = [false, true].map(node);
        let mut pairs = stakes.iter().cartesian_product(nodes.into_iter().flatten());
        Some((val, pairs.find_map(|(stake, node)| stake.range_for(&graph, node))?))
    });
    let narrowed = narrowed.collect();
    Some(Plan { narrowed, ..search.best(narrow, graph, &stakes, limit).ok()? })
}

impl Plan {
    /// Whether the checker finds that the plan does what `region` does.
    pub fn is_confirmed(&self, region: &Region, may_alias: &dyn Fn(usize, usize) -> bool) -> bool {
        let input_of =
            |node: Node| region.inputs.iter().position(|input| region.node(input.0) == node);
        let classes = region
            .memory
            .events
            .iter()
            .map(|event| (input_of(region.memory[event.stream].base), event.access.class));
        let classes = classes.unique().into_group_map();
        let classes_of = |input: usize| classes.get(&Some(input)).into_iter().flatten();
        let reference = Reference {
            program: &region.scalar,
            inputs: region.inputs.iter().map(|&(val, range)| (region.elem(val), range)).collect(),
            assumptions: &region.assumptions,
            indices: &region.indices,
            narrowed: &self.narrowed,
            discarded: region.memory.discarded.iter().filter_map(|&base| input_of(base)).collect(),
            extents: region
                .memory
                .extents
                .iter()
                .filter_map(|(&base, &size)| Some((input_of(base)?, size)))
                .collect(),
            may_overlap: &|a, b| {
                classes_of(a)
                    .cartesian_product(classes_of(b).collect_vec())
                    .all(|(&a, &b)| may_alias(a, b))
            },
            big_endian: region.memory.big_endian,
        };
        check::agrees(&reference, self)
    }
}

impl<'a> Search<'a> {
    fn new(region: &'a Region, setting: Setting<'a>, graph: &mut Graph) -> Self {
        let repetition = setting.repeats().map(|carried| loops::repetition(graph, region, carried));
        let was_read = |store: Store| {
            region.memory.first_read(store.stream, store.offset..store.end()).is_some()
        };
        let is_in_place =
            matches!(setting.role, Role::Block) && region.memory.final_stores().any(was_read);
        let recent = repetition
            .as_ref()
            .map_or(Vec::new(), |repetition| loops::recent_stores(graph, region, repetition));
        Self { region, setting, repetition, is_in_place, recent }
    }

    fn estimate(&self, program: &Program, costs: &[crate::target::Cost]) -> f32 {
        let is_invariant = |input: usize| {
            self.setting.repeats().into_iter().flatten().all(|carried| carried.input != input)
        };
        let pace = match self.setting.role {
            Role::Loop(_) => Pace::Repeats(&is_invariant),
            _ if self.is_in_place
                && self.region.memory.final_stores().nth(TINY_UPDATE).is_none() =>
            {
                Pace::InPlace
            }
            _ => Pace::Independent,
        };
        lower::estimate(self.setting.target, program, costs, pace)
    }

    /// The price of the recorded code, without what unrolling has made constant or unused.
    fn scalar_slots(&self) -> f32 {
        let (region, program) = (self.region, &self.region.scalar);
        let mut is_live = vec![false; program.insts.len()];
        program.outputs.iter().for_each(|output| is_live[output.index()] = true);
        let mut costs = vec![crate::target::Cost::default(); program.insts.len()];
        for (index, inst) in program.insts.iter().enumerate().rev() {
            let is_store = matches!(inst.op, Op::Store { .. });
            if is_store || is_live[index] && region.known(Val::at(index)).is_none() {
                // Addresses mostly fold into the access.
                let operands = &inst.args
                    [usize::from(matches!(inst.op, Op::Load { .. } | Op::Store { .. }))..];
                operands.iter().for_each(|arg| is_live[arg.index()] = true);
                costs[index] = lower::price(self.setting.target, program, inst);
            }
        }
        self.estimate(program, &costs) + region.unrecorded_slots
    }

    /// The best plan under `limit`. The guard is made in `wide`, where no bet is taken for granted.
    fn best(
        &self,
        mut graph: Graph,
        mut wide: Graph,
        stakes: &[Stake],
        limit: f32,
    ) -> Result<Plan, Declined> {
        let limit = limit.min(self.scalar_slots() * REQUIRED_SHARE - REQUIRED_SLOTS);
        let (isa, carried) = (
            self.setting.target.isa,
            loops::running_inputs(&mut graph, self.region, self.setting.role),
        );
        let running = carried
            .iter()
            .map(|carried| carried.0)
            .filter(|_| self.repetition.is_some())
            .collect_vec();
        let body = Body::of(self.region).prepared(&mut graph);
        let mut attempts = Attempts::new(self, limit);
        let rebuilt = [
            butterflies::rebuild(&mut graph, &body, isa),
            scans::rebuild(&mut graph, &body, isa, &carried),
        ];
        let rebuilt = rebuilt.iter().flatten().map(|body| (body, Sharing::Keep));
        let ways = [(&body, Sharing::Keep), (&body, Sharing::Expand)].into_iter().chain(rebuilt);
        let bodies = ways
            .map(|(body, sharing)| simplify(&mut graph, body, isa, sharing, &running))
            .collect();
        attempts.explore(&graph, bodies);
        let mut best = Err(Declined::NoGain);
        for Candidate { lowered, slots, accumulators } in attempts.finish(&graph) {
            let limit = best.as_ref().map_or(limit, |best: &Plan| best.slots);
            if slots >= limit {
                break;
            }
            let Some((guard, guard_slots)) = self.guard(&mut wide, &lowered, stakes) else {
                best = best.or(Err(Declined::Overlap));
                continue;
            };
            let slots = slots + if self.setting.repeats().is_some() { 0.0 } else { guard_slots };
            if slots < limit {
                best = Ok(Plan {
                    program: lowered.finish(&self.region.memory),
                    guard,
                    accumulators,
                    slots,
                    guard_slots,
                    narrowed: Vec::new(),
                });
            }
        }
        best
    }

    /// The guard for `lowered` and its price; `None` if there can be none.
    fn guard(
        &self,
        graph: &mut Graph,
        lowered: &Lowered,
        stakes: &[Stake],
    ) -> Option<(Option<Guard>, f32)> {
        let assumed = self.region.assumptions.iter().map(|&val| self.region.node(val));
        let premise = premises::combine(graph, &assumed.collect_vec());
        let won = stakes.iter().map(|stake| stake.test(graph)).collect_vec();
        let bet = premises::combine(graph, &won);
        let both = graph.fold(Fold::And, &[premise, bet]);
        let mut guarding =
            Guarding { graph, memory: &self.region.memory, repetition: self.repetition.as_ref() };
        let [rising, general] =
            guarding.conditions(&lowered.touches, self.setting.may_alias, both)?;
        let (premise, premise_slots) =
            self.lower_test(graph, &formula_of(graph, premise), false)?;
        let (bet, bet_slots) = self.lower_test(graph, &formula_of(graph, bet), true)?;
        let mut apart = self.lower_test(graph, &general, false)?;
        if rising != general && rising != Formula::FALSE {
            let both = self.lower_test(graph, &Formula::any([rising, general]), false)?;
            if both.1 < QUICKER_SHARE * apart.1 {
                apart = both;
            }
        }
        let slots = GUARD_WEIGHT * (premise_slots + bet_slots + apart.1);
        let guard = Some(Guard { premise, bet, apart: apart.0 });
        Some((guard.filter(|guard| guard.tests().next().is_some()), slots))
    }

    /// The test for a formula, unless it always holds, and the price of its likeliest way.
    fn lower_test(
        &self,
        graph: &Graph,
        formula: &Formula<Node>,
        has_vectors: bool,
    ) -> Option<(Option<Test>, f32)> {
        if *formula == Formula::TRUE {
            return Some((None, 0.0));
        }
        let conditions = formula.conditions(false).into_iter().unique().collect_vec();
        let outputs = conditions.iter().map(|&condition| (vec![condition], Elem::I1)).collect();
        let body = Body { stores: Vec::new(), risks: Vec::new(), outputs, ..Body::of(self.region) };
        let lowered = attempts::lower_once(self, graph, &body, has_vectors)?;
        let (costs, program) = (lowered.costs.clone(), lowered.finish(&self.region.memory));
        let formula = formula
            .map(&|node| conditions.iter().position(|&known| known == node).expect("it is listed"));
        let likeliest = formula.conditions(true).into_iter().map(|output| program.outputs[output]);
        let slots = program.cone(likeliest).into_iter().map(|val| costs[val.index()].slots).sum();
        Some((Some(Test { program, formula }), slots))
    }
}

/// The input after all of the region's own.
fn extra_input(graph: &mut Graph, region: &Region) -> Node {
    let (index, elem) = (region.inputs.len(), Elem::int(graph.pointer_bits));
    graph.intern(Kind::Input { index, elem }, &[], Range::of_type(elem.bits(), true))
}
