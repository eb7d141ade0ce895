//! Tries policies, and then changes the best one's answers one at a time while that helps.

use super::{Accumulator, Candidate, Search, loops};
use crate::graph::{Graph, Node};
use crate::lower::{Context, Lowered, lower};
use crate::pack::{Choices, Facts, Grain, Policy, Regroup, Subject, pack};
use crate::simplify::Body;
use itertools::Itertools;

/// How many nodes all attempts on one region may pack in all, once the policies have been tried.
const REFINING_NODES: usize = 24_000;
/// The most attempts that it buys.
const REFINING_ATTEMPTS: usize = 40;
/// A region with no more nodes than this may be a transform of four by four.
const SMALL_TRANSFORM: usize = 500;
/// A best attempt that is this far from being worth it is given up.
const HOPELESS: f32 = 1.35;

/// A variant whose first attempt is this far behind the best is given up.
const FAR_BEHIND: f32 = 2.6;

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
        &mut Choices::new(
            Policy { all_scalar: !has_vectors, ..default_policy(search) },
            Vec::new(),
        ),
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
            Context { subject, memory: &search.region.memory, target, accumulators: &accumulators },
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

    /// Makes one attempt. Gives the questions that it met, and its price.
    fn attempt(
        &mut self,
        graph: &Graph,
        variant: usize,
        policy: Policy,
        given: Vec<usize>,
    ) -> (Choices, f32) {
        let mut choices = Choices::new(policy, given);
        let lowered = self.variants[variant].lower(self.search, graph, &mut choices);
        let Some(lowered) =
            lowered.filter(|lowered| lowered.program.insts.iter().any(|inst| inst.ty.is_vector()))
        else {
            return (choices, f32::INFINITY);
        };
        let slots = self.search.estimate(&lowered.program, &lowered.costs);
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

    /// Tries the policies that make a difference on one more variant.
    pub fn explore(&mut self, graph: &Graph, body: Body) {
        if self.variants.iter().any(|known| known.body.roots().eq(body.roots())) {
            return;
        }
        let facts = Facts::new(graph, &body, &self.search.region.sites);
        let carried = self.search.setting.repeats.unwrap_or_default();
        let accumulators =
            loops::accumulators(graph, self.search.region, &body, carried, &facts.uses);
        self.variants.push(Variant { body, facts, accumulators });
        let (variant, usual) = (self.variants.len() - 1, default_policy(self.search));
        let (first, slots) = self.attempt(graph, variant, usual, Vec::new());
        let best = self.best.first().map_or(f32::INFINITY, |best| best.candidate.slots);
        if slots.is_finite() && slots > FAR_BEHIND * best {
            return;
        }
        let mut policies = Vec::new();
        if first.has_mixed {
            policies.extend(
                [Regroup::ByShape, Regroup::ByColumn].map(|regroup| Policy { regroup, ..usual }),
            );
        }
        if first.has_columns {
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
        for policy in policies {
            self.attempt(graph, variant, policy, Vec::new());
        }
    }

    /// Refines the best attempt, and gives the candidates, cheapest first.
    pub fn finish(mut self, graph: &Graph) -> Vec<Candidate> {
        if let Some(best) =
            self.best.first().filter(|best| best.candidate.slots < HOPELESS * self.limit)
        {
            let size = self.variants[best.variant].size();
            self.try_registers(graph);
            if !self.search.setting.is_minor {
                self.refine(graph, (REFINING_NODES / size).min(REFINING_ATTEMPTS));
            }
        }
        self.best.into_iter().map(|attempt| attempt.candidate).collect()
    }

    fn answers(&self) -> Vec<usize> {
        self.best[0].choices.asked.iter().map(|question| question.0).collect()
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
            self.attempt(graph, variant, policy, Vec::new());
        }
    }

    fn refine(&mut self, graph: &Graph, mut budget: usize) {
        let mut question = 0;
        while let Some(&(answer, options)) = self.best[0].choices.asked.get(question) {
            let (variant, policy, answers) =
                (self.best[0].variant, self.best[0].choices.policy, self.answers());
            for other in (0..options).filter(|&other| other != answer) {
                let Some(left) = budget.checked_sub(1) else { return };
                budget = left;
                self.attempt(graph, variant, policy, [&answers[..question], &[other]].concat());
            }
            question += 1;
        }
    }
}
