//! Tries policies for packing, and then other registers for the best one.

use super::{Accumulator, Candidate, Search, loops};
use crate::graph::{Graph, Node};
use crate::lower::{Context, Lowered, lower};
use crate::pack::{Choices, Facts, Grain, Policy, Regroup, Subject, pack};
use crate::simplify::Body;
use crate::{Elem, Inst, Op};
use itertools::Itertools;

/// A region with no more nodes than this gets every policy, since its attempts take no time.
const TINY: usize = 48;
/// A region with no more nodes than this may be a transform of four by four.
const SMALL_TRANSFORM: usize = 500;
/// A best attempt that is this far from being worth it is given up.
const HOPELESS: f32 = 1.35;

/// A variant whose first attempt is this far behind the best is given up. The first variant keeps
/// the butterflies that other policies are made for.
const FAR_BEHIND: f32 = 1.05;
const FIRST_BEHIND: f32 = 2.6;
/// No other order of lanes is looked for once shuffles take no more than this share.
const FEW_SHUFFLES: f32 = 0.17;

fn default_policy(search: &Search) -> Policy {
    let register_bytes = search.setting.target.isa.register_bytes;
    Policy {
        regroup: Regroup::Keep,
        by_column: false,
        grain: Grain::Register,
        in_memory_order: false,
        pools_scalars: false,
        all_scalar: false,
        register_bytes,
        unpacked_from: None,
    }
}

/// Lowers a test, with no search.
pub fn lower_once(
    search: &Search,
    graph: &Graph,
    body: &Body,
    has_vectors: bool,
) -> Option<Lowered> {
    let variant = Variant {
        facts: Facts::new(graph, body, &[]),
        body: body.clone(),
        accumulators: Vec::new(),
    };
    variant.lower(
        search,
        graph,
        &mut Choices::new(Policy { all_scalar: !has_vectors, ..default_policy(search) }),
    )
}

/// One way to simplify the region.
struct Variant {
    body: Body,
    facts: Facts,
    accumulators: Vec<(Accumulator, Node)>,
}

impl Variant {
    /// The number of live nodes.
    fn size(&self) -> usize {
        self.facts.uses.iter().filter(|&&uses| uses > 0).count()
    }

    fn lower(&self, search: &Search, graph: &Graph, choices: &mut Choices) -> Option<Lowered> {
        let target = search.setting.target;
        let subject = Subject { graph, body: &self.body, facts: &self.facts, isa: target.isa };
        let packing = pack(subject, choices)?;
        let accumulators = self
            .accumulators
            .iter()
            .map(|(accumulator, input)| (*input, accumulator.output))
            .collect_vec();
        lower(
            Context {
                subject,
                memory: &search.region.memory,
                target,
                accumulators: &accumulators,
                recent: &search.recent,
            },
            &packing,
            choices.policy,
        )
    }
}

struct Attempt {
    variant: usize,
    choices: Choices,
    candidate: Candidate,
}

impl Attempt {
    /// Whether it has few shuffles, and little work in scalars or narrow vectors.
    fn is_tight(&self) -> bool {
        let Candidate { lowered, slots, .. } = &self.candidate;
        let is_overhead = |inst: &Inst| match inst.op {
            Op::Shuffle(_) => true,
            Op::Lane(_) => {
                2 * inst.ty.bytes() < self.choices.policy.register_bytes
                    && inst.ty.elem.bits() > 1
                    && inst.ty.elem != Elem::I64
            }
            _ => false,
        };
        let insts = lowered.program.insts.iter().zip(&lowered.costs);
        insts.filter(|(inst, _)| is_overhead(inst)).map(|(_, cost)| cost.slots).sum::<f32>()
            <= FEW_SHUFFLES * slots
    }
}

pub struct Attempts<'a> {
    search: &'a Search<'a>,
    /// The price that a plan has to beat.
    limit: f32,
    variants: Vec<Variant>,
    /// The best attempt for each size of register. Narrow ones often need a simpler guard.
    best: Vec<Attempt>,
}

impl<'a> Attempts<'a> {
    pub fn new(search: &'a Search<'a>, limit: f32) -> Self {
        Self { search, limit, variants: Vec::new(), best: Vec::new() }
    }

    /// Makes one attempt. Gives what it met, and its price.
    fn attempt(&mut self, graph: &Graph, variant: usize, policy: Policy) -> (Choices, f32) {
        let mut choices = Choices::new(policy);
        let lowered = self.variants[variant].lower(self.search, graph, &mut choices);
        let Some(lowered) =
            lowered.filter(|lowered| lowered.program.insts.iter().any(|inst| inst.ty.is_vector()))
        else {
            return (choices, f32::INFINITY);
        };
        let stall = if self.search.is_in_place { lowered.stall() } else { 0.0 };
        let slots = self.search.estimate(&lowered.program, &lowered.costs) + stall;
        let slots = slots.max(lowered.recurrence(&self.search.recent));
        let accumulators =
            self.variants[variant].accumulators.iter().map(|accumulator| accumulator.0).collect();
        self.best.push(Attempt {
            variant,
            choices: choices.clone(),
            candidate: Candidate { lowered, slots, accumulators },
        });
        self.best.sort_by(|a, b| a.candidate.slots.total_cmp(&b.candidate.slots));
        self.best = std::mem::take(&mut self.best)
            .into_iter()
            .unique_by(|attempt| attempt.choices.policy.register_bytes)
            .collect();
        (choices, slots)
    }

    /// Tries the usual policy on each way to simplify the region, and other policies on the best ways.
    pub fn explore(&mut self, graph: &Graph, bodies: Vec<Body>) {
        let mut firsts = Vec::new();
        for body in bodies {
            if self.variants.iter().any(|known| known.body.roots().eq(body.roots())) {
                continue;
            }
            let facts = Facts::new(graph, &body, &self.search.region.sites);
            let carried = self.search.setting.repeats().unwrap_or_default();
            let accumulators =
                loops::accumulators(graph, self.search.region, &body, carried, &facts.uses);
            self.variants.push(Variant { body, facts, accumulators });
            firsts.push(self.attempt(graph, self.variants.len() - 1, default_policy(self.search)));
        }
        let least = firsts.iter().map(|first| first.1).fold(f32::INFINITY, f32::min);
        for (variant, (first, slots)) in firsts.into_iter().enumerate() {
            let allowed = if variant == 0 { FIRST_BEHIND } else { FAR_BEHIND };
            if slots.is_finite() && slots > allowed * least {
                continue;
            }
            for policy in self.policies(variant, &first) {
                let is_done = |best: &Attempt| best.is_tight() && best.variant == variant;
                if self.variants[variant].size() <= TINY || !self.best.first().is_some_and(is_done)
                {
                    self.attempt(graph, variant, policy);
                }
            }
        }
    }

    /// The policies that make a difference to a variant, as its `first` attempt shows.
    fn policies(&self, variant: usize, first: &Choices) -> Vec<Policy> {
        let usual = first.policy;
        let mut policies = Vec::new();
        if first.has_mixed {
            policies.extend(
                [Regroup::ByShape, Regroup::ByColumn].map(|regroup| Policy { regroup, ..usual }),
            );
        }
        if first.has_repeats {
            policies.push(Policy { regroup: Regroup::Repeat, ..usual });
        }
        if first.has_columns && first.has_mixed {
            policies.push(Policy { regroup: Regroup::ByShape, by_column: true, ..usual });
        }
        if first.has_mixed && first.has_sites {
            policies.push(Policy { regroup: Regroup::BySite, ..usual });
        }
        if first.has_mixed && self.variants[variant].size() <= SMALL_TRANSFORM {
            let layouts = [false, true].into_iter().take(1 + usize::from(first.has_columns));
            let grains = layouts.cartesian_product([Grain::Four, Grain::FourApart]);
            policies.extend(grains.map(|(by_column, grain)| Policy {
                regroup: Regroup::ByShape,
                by_column,
                grain,
                ..usual
            }));
        }
        if first.has_permuted {
            policies.push(Policy { in_memory_order: true, ..usual });
        }
        if first.has_pools {
            policies.push(Policy { regroup: Regroup::ByShape, pools_scalars: true, ..usual });
        }
        if first.has_pooled_sites {
            policies.push(Policy { regroup: Regroup::BySite, pools_scalars: true, ..usual });
        }
        policies
    }

    /// Gives the candidates, cheapest first.
    pub fn finish(mut self, graph: &Graph) -> Vec<Candidate> {
        if self.best.first().is_some_and(|best| best.candidate.slots < HOPELESS * self.limit) {
            self.try_registers(graph);
        }
        self.best.into_iter().map(|attempt| attempt.candidate).collect()
    }

    fn try_registers(&mut self, graph: &Graph) {
        let (isa, Attempt { variant, choices, candidate }) =
            (self.search.setting.target.isa, &self.best[0]);
        let (variant, policy) = (*variant, choices.policy);
        if isa.register_bytes <= isa.block_bytes {
            return;
        }
        let vectors = candidate.lowered.program.insts.iter().filter(|inst| inst.ty.is_vector());
        let widest = vectors.map(|inst| inst.ty.bytes()).max().unwrap_or(0);
        let spans = choices
            .lane_widths
            .iter()
            .sorted()
            .rev()
            .dedup()
            .skip(1)
            .map(|&width| isa.register_bytes * 8 / width as usize);
        let mut policies =
            spans.map(|span| Policy { unpacked_from: Some(span), ..policy }).collect_vec();
        policies.push(Policy { register_bytes: widest / 2, ..policy });
        for policy in policies.into_iter().filter(|_| widest > isa.block_bytes) {
            self.attempt(graph, variant, policy);
        }
    }
}
