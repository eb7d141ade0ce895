//! Rebuilds a region's graph once all uses are known: chains become one sum or fold, so that lanes
//! which were associated differently look alike, and fixed-point idioms become operations.

pub mod butterflies;
pub mod demand;
mod halves;
mod idioms;
pub mod scans;

use crate::graph::{Expansions, Fold, Graph, Kind, Node};
use crate::region::{Risk, Store};
use crate::target::Isa;
use crate::{Elem, Range, Region};
use itertools::Itertools;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use std::collections::BTreeMap;

/// With [`Sharing::Expand`], a shared sum is written out in its users if it has no more terms.
const MOST_EXPANDED_TERMS: usize = 8;

/// Fewer shifts than this stay scalar, where idioms only add work.
const LEAST_IDIOMS: usize = 3;

/// What becomes of a sum with several users.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Sharing {
    /// It stays, as butterflies need.
    Keep,
    /// Each user gets its terms, as filters and matrix products need.
    Expand,
}

/// What a region has to produce.
#[derive(Clone, Default)]
pub struct Body {
    pub stores: Vec<Store>,
    /// The loads that need their conditions.
    pub risks: Vec<Risk>,
    /// The lanes of each output, or the base and index of a pointer, and their type.
    pub outputs: Vec<(Vec<Node>, Elem)>,
    /// The base and index of each stream.
    pub addresses: Vec<[Node; 2]>,
    /// Packs that are settled, with their lanes in order. Some of the nodes may be dead.
    pub packs: Vec<Vec<Node>>,
}

impl Body {
    pub fn of(region: &Region) -> Self {
        Self {
            stores: region.memory.final_stores().collect(),
            risks: region.memory.risks(&region.graph).collect(),
            outputs: region.outputs.clone(),
            addresses: region
                .memory
                .streams
                .iter()
                .map(|stream| [stream.base, stream.index])
                .collect(),
            packs: Vec::new(),
        }
    }

    pub fn roots(&self) -> impl Iterator<Item = Node> {
        let stores = self.stores.iter().flat_map(|store| {
            let [base, index] = self.addresses[store.stream.index()];
            [store.value, store.when, base, index]
        });
        let outputs = self.outputs.iter().flat_map(|output| output.0.iter().copied());
        stores.chain(outputs).chain(self.risks.iter().map(|risk| risk.when))
    }

    fn map(&self, new: impl Fn(Node) -> Node) -> Self {
        let stores = self.stores.iter().map(|old| Store {
            value: new(old.value),
            when: new(old.when),
            ..*old
        });
        let outputs = self
            .outputs
            .iter()
            .map(|(lanes, elem)| (lanes.iter().copied().map(&new).collect(), *elem));
        let addresses = self.addresses.iter().map(|address| address.map(&new)).collect();
        let risks = self.risks.iter().map(|old| Risk { when: new(old.when), ..*old }).collect();
        let packs =
            self.packs.iter().map(|lanes| lanes.iter().copied().map(&new).collect()).collect();
        Self { stores: stores.collect(), risks, outputs: outputs.collect(), addresses, packs }
    }

    /// The body with each live node replaced by what `rule` makes of it and its new operands, or
    /// else by itself on those.
    fn rewritten(
        &self,
        graph: &mut Graph,
        mut rule: impl FnMut(&mut Graph, Node, &[Node]) -> Option<Node>,
    ) -> Self {
        let uses = graph.use_counts(self.roots());
        let mut new: Vec<Node> = (0..graph.len()).map(Node::at).collect();
        for old in (0..uses.len()).filter(|&index| uses[index] > 0).map(Node::at) {
            let args: SmallVec<[Node; 4]> =
                graph[old].args.iter().map(|arg| new[arg.index()]).collect();
            graph.origin = graph.origin_of(old);
            new[old.index()] =
                rule(graph, old, &args).unwrap_or_else(|| match graph[old].args[..] == args[..] {
                    true => old,
                    false => graph.rebuild(&graph[old].kind.clone(), &args, graph.range(old)),
                });
        }
        self.map(|old| new[old.index()])
    }

    /// The body in the form that [`simplify`] starts from.
    pub fn prepared(&self, graph: &mut Graph) -> Self {
        let separate = halves::separate(graph, &self.without_dead_risks(graph));
        demand::trim(graph, &separate)
    }

    /// The body without the runs of risky loads that nothing uses, and so without their conditions.
    fn without_dead_risks(&self, graph: &Graph) -> Self {
        let mut body = Self { risks: Vec::new(), ..self.clone() };
        while body.risks.len() < self.risks.len() {
            let loads =
                graph.cone(body.roots()).into_iter().filter_map(|node| match graph[node].kind {
                    Kind::Load { stream, offset, .. } => Some((stream, offset)),
                    _ => None,
                });
            let loads: FxHashSet<_> = loads.collect();
            let runs = self.risks.chunk_by(Risk::is_just_before);
            let live = runs
                .filter(|run| run.iter().any(|risk| loads.contains(&(risk.stream, risk.offset))));
            let live = live.flatten().copied().collect_vec();
            if live.len() == body.risks.len() {
                break;
            }
            body.risks = live;
        }
        body
    }
}

struct Rebuilder<'a> {
    graph: &'a mut Graph,
    isa: &'a Isa,
    sharing: Sharing,
    /// Whether a node dissolves into its users.
    absorbed: Vec<bool>,
    /// Whether a node is part of a pack that is settled.
    is_settled: Vec<bool>,
    rebuilt: Vec<Node>,
    /// Amounts that too few lanes are shifted by to fill a vector.
    rare_shifts: Vec<Node>,
    expansions: Expansions,
}

/// The simplified body. Sums of the inputs in `running` are always written out.
pub fn simplify(
    graph: &mut Graph,
    body: &Body,
    isa: &Isa,
    sharing: Sharing,
    running: &[Node],
) -> Body {
    let uses = graph.use_counts(body.roots());
    let live: Vec<Node> = (0..graph.len()).filter(|&index| uses[index] > 0).map(Node::at).collect();
    let mut is_running = vec![false; graph.len()];
    let mut uses_in_kin = vec![0; graph.len()];
    for &node in &live {
        let def = &graph[node];
        let is_sum = matches!(def.kind, Kind::Sum { .. });
        is_running[node.index()] =
            running.contains(&node) || is_sum && def.args.iter().any(|arg| is_running[arg.index()]);
        for &arg in def.args.iter().filter(|&&arg| are_kin(&def.kind, &graph[arg].kind)) {
            uses_in_kin[arg.index()] += 1;
        }
    }
    let mut is_settled = vec![false; graph.len()];
    body.packs.iter().flatten().for_each(|node| is_settled[node.index()] = true);
    let absorbed = (0..graph.len())
        .map(|at| uses_in_kin[at] > 0 && (uses[at] == 1 || is_running[at]) && !is_settled[at]);
    let (absorbed, rebuilt) = (absorbed.collect(), (0..graph.len()).map(Node::at).collect());
    let shifts = live
        .iter()
        .filter(|&&node| graph[node].kind == Kind::Shr)
        .counts_by(|&node| graph[node].args[1]);
    let rare_shifts =
        shifts.into_iter().filter(|shift| shift.1 < LEAST_IDIOMS).map(|shift| shift.0).collect();
    let mut rebuilder = Rebuilder {
        graph,
        isa,
        sharing,
        absorbed,
        is_settled,
        rebuilt,
        rare_shifts,
        expansions: Expansions::default(),
    };
    for node in live {
        if !rebuilder.absorbed[node.index()] || uses_in_kin[node.index()] < uses[node.index()] {
            rebuilder.rebuilt[node.index()] = rebuilder.rebuild(node);
        }
    }
    body.map(|node| rebuilder.rebuilt[node.index()])
}

fn are_kin(user: &Kind, operand: &Kind) -> bool {
    match (user, operand) {
        (Kind::Sum { .. }, Kind::Sum { .. }) => true,
        (Kind::Fold(a), Kind::Fold(b)) => a == b,
        _ => false,
    }
}

/// A product of coefficients, unless it is too large to be worth keeping exact.
fn scaled(a: i128, b: i128) -> Option<i128> {
    a.checked_mul(b).filter(|&product| Range::exactly(product).fits(66, true))
}

impl Rebuilder<'_> {
    fn rebuild(&mut self, old: Node) -> Node {
        let (def, range) = (self.graph[old].clone(), self.graph.range(old));
        self.graph.origin = self.graph.origin_of(old);
        let new = match def.kind {
            // A lane that needs no absolute value keeps it, to stay like the others of its pack.
            Kind::Abs if self.is_settled[def.args[0].index()] => {
                return self.graph.add(Kind::Abs, &[self.rebuilt[def.args[0].index()]]);
            }
            Kind::Sum { .. } => self.whole_sum(old),
            Kind::Fold(fold) => self.whole_fold(old, fold),
            _ => {
                let args: Vec<Node> =
                    def.args.iter().map(|arg| self.rebuilt[arg.index()]).collect();
                self.graph.rebuild(&def.kind, &args, range)
            }
        };
        self.graph.tighten(new, range);
        if def.kind == Kind::Shr && self.rare_shifts.contains(&def.args[1]) {
            return new;
        }
        let idiom = idioms::find(self.graph, self.isa, new).unwrap_or(new);
        self.graph.tighten(idiom, self.graph.range(new));
        idiom
    }

    fn whole_sum(&mut self, root: Node) -> Node {
        let (mut terms, mut constant) = (Vec::new(), 0);
        // Users first, so that a shared node is opened once, with its whole coefficient.
        let mut pending = BTreeMap::from([(root, 1)]);
        while let Some((node, coef)) = pending.pop_last() {
            let is_open = node == root
                || self.absorbed[node.index()] && matches!(self.graph[node].kind, Kind::Sum { .. });
            if !is_open {
                terms.push((self.rebuilt[node.index()], coef));
            } else if let Some((inner, offset)) = self.scaled_terms(node, coef) {
                constant += offset;
                inner
                    .into_iter()
                    .for_each(|(term, coef)| *pending.entry(term).or_default() += coef);
            } else if node == root {
                return root;
            } else {
                terms.push((self.rebuild(node), coef));
            }
        }
        let mut expanded = Vec::new();
        for (term, coef) in terms {
            match self.scaled_terms(term, coef).filter(|_| self.expands(term)) {
                Some((inner, offset)) => {
                    expanded.extend(inner);
                    constant += offset;
                }
                None => expanded.push((term, coef)),
            }
        }
        let sum = self.graph.sum(expanded, constant);
        let sum = idioms::with_absolute_values(self.graph, sum);
        if matches!(self.graph[sum].kind, Kind::Sum { .. }) {
            self.graph.tighten(sum, self.graph.related_range(sum));
            self.expansions.add(self.graph, sum);
            self.graph.tighten(sum, self.expansions.range(sum, |term| self.graph.range(term)));
        }
        sum
    }

    fn scaled_terms(&self, sum: Node, factor: i128) -> Option<(Vec<(Node, i128)>, i128)> {
        let (terms, constant) = self.graph.as_sum(sum);
        let terms = terms.into_iter().map(|(term, coef)| Some((term, scaled(coef, factor)?)));
        Some((terms.collect::<Option<_>>()?, scaled(constant, factor)?))
    }

    /// Whether a shared term is written out in a sum that uses it.
    fn expands(&self, term: Node) -> bool {
        let Kind::Sum { coefs, constant } = &self.graph[term].kind else { return false };
        let is_trivial = matches!((&coefs[..], constant), ([-1 | 2], 0));
        is_trivial || self.sharing == Sharing::Expand && coefs.len() <= MOST_EXPANDED_TERMS
    }

    fn whole_fold(&mut self, root: Node, fold: Fold) -> Node {
        let (mut pending, mut args) = (self.graph[root].args.to_vec(), Vec::new());
        while let Some(node) = pending.pop() {
            if self.absorbed[node.index()] && self.graph[node].kind == Kind::Fold(fold) {
                pending.extend(&self.graph[node].args);
            } else {
                args.push(self.rebuilt[node.index()]);
            }
        }
        self.graph.fold(fold, &args)
    }
}
