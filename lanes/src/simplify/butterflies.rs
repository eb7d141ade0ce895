//! Builds networks of sums and differences, such as Hadamard transforms, anew.
//!
//! Each result is written out down to the inputs, so it does not matter how the source grouped its
//! terms. The inputs are numbered in memory order, and each stage combines those whose numbers
//! differ in one bit. The stages come in the order that takes the fewest shuffles.

use super::{Body, demand};
use crate::graph::{Expansions, Fold, Graph, Kind, Node};
use crate::pack::Facts;
use crate::range::lane_for;
use crate::target::{Family, Isa};
use itertools::Itertools;
use rustc_hash::FxHashMap;

/// The fewest and the most inputs of one result.
const LEAST_TERMS: usize = 4;
const MOST_TERMS: usize = 128;
/// The fewest results of a network.
const LEAST_RESULTS: usize = 16;

/// Inputs with their signs, the first of which is positive.
type Pattern = Vec<(Node, i8)>;

/// A sum as a multiple of a pattern, plus a constant; `None` if its coefficients differ in size.
fn pattern_of(expansions: &Expansions, sum: Node) -> Option<(Pattern, i128, i128)> {
    let (terms, constant) = expansions.of(sum)?;
    let scale = terms.first()?.1;
    let signs = terms.iter().map(|&(term, coef)| {
        (coef.abs() == scale.abs()).then_some((term, if coef == scale { 1 } else { -1 }))
    });
    Some((signs.collect::<Option<_>>()?, scale, *constant))
}

/// Which bit of a value's number each bit of its position holds, from the lowest up.
struct Layout {
    bits: Vec<u32>,
    /// The bits that all values which are still of use have set.
    fixed: usize,
    /// How many bits of a position lie within a block, and within a register.
    block: usize,
    register: usize,
    /// The bit of a position that one shuffle can split two registers by.
    unzips: usize,
}

impl Layout {
    /// The bits within a block and a register, such that there are at least two registers.
    fn inner_bits(&self) -> (usize, usize) {
        let register = self.register.min(self.bits.len() - 1);
        (self.block.min(register), register)
    }

    /// How hard it is to bring the pairs that differ in position bit `at` into separate registers.
    fn effort(&self, at: usize) -> u32 {
        let (block, register) = self.inner_bits();
        match at {
            _ if at >= register => 0,
            _ if at >= block => 1,
            _ if at + 1 == block => 2,
            _ if at == self.unzips => 3,
            _ => 4,
        }
    }

    /// Takes position bit `at` out. A bit that told registers apart fills in for it.
    fn separate(&mut self, at: usize) {
        let (effort, (block, _)) = (self.effort(at), self.inner_bits());
        self.bits.remove(at);
        let to = [None, Some(at), Some(0)].get(effort as usize).copied();
        if let Some(to) = to.unwrap_or(block.checked_sub(1)) {
            let filler = self.bits.pop().expect("there are two registers");
            self.bits.insert(to, filler);
        }
    }

    fn numbers(&self) -> impl Iterator<Item = usize> {
        (0..1usize << self.bits.len()).map(|position| {
            let bits = self.bits.iter().enumerate().map(|(at, bit)| (position >> at & 1) << bit);
            self.fixed | bits.sum::<usize>()
        })
    }
}

/// The operands of one stage, and their sums and differences, in lane order.
struct Stage {
    operands: Vec<[Node; 2]>,
    results: [Vec<Node>; 2],
}

struct Network {
    values: Vec<Node>,
    /// The coefficients of `values` in each result that is not one of them yet.
    rows: Vec<Vec<i8>>,
    layout: Layout,
    stages: Vec<Stage>,
}

impl Network {
    fn can_pair(&self, at: usize) -> bool {
        let step = 1 << self.layout.bits[at];
        let has_pairs =
            |row: &Vec<i8>| (0..row.len()).all(|at| row[at].abs() == row[at ^ step].abs());
        self.rows.iter().all(has_pairs)
    }

    /// Combines the values whose numbers differ in `bit`, which the layout has lost. Where both the
    /// sums and the differences are needed, it comes back as position bit `to`.
    fn add_stage(&mut self, graph: &mut Graph, bit: u32, to: usize) {
        let step = 1 << bit;
        let (mut stage, mut is_used) =
            (Stage { operands: Vec::new(), results: Default::default() }, [false; 2]);
        for low in self.layout.numbers() {
            let [a, b] = [self.values[low], self.values[low + step]];
            let results = [graph.plus(a, b), graph.minus(a, b)];
            [self.values[low], self.values[low + step]] = results;
            stage.operands.push([a, b]);
            stage.results.iter_mut().zip(results).for_each(|(all, one)| all.push(one));
            for row in &mut self.rows {
                let (a, b) = (row[low], row[low + step]);
                (row[low], row[low + step]) = ((a + b) / 2, (a - b) / 2);
                is_used = [is_used[0] || a + b != 0, is_used[1] || a != b];
            }
        }
        match is_used {
            [true, true] => self.layout.bits.insert(to.min(self.layout.bits.len()), bit),
            _ => self.layout.fixed |= step * usize::from(is_used[1]),
        }
        self.rows.retain(|row| row.iter().filter(|&&coef| coef != 0).count() > 1);
        self.stages.push(stage);
    }

    /// The stages for `results`; `None` if there is no such network. If it `ends_down`, the last
    /// stage combines the upper half of the rows with the lower, as sources usually do.
    fn build(
        graph: &mut Graph,
        results: &[Pattern],
        isa: &Isa,
        facts: &Facts,
        width: u32,
        ends_down: bool,
    ) -> Option<Vec<Stage>> {
        let (count, size) = results
            .iter()
            .map(Vec::len)
            .counts()
            .into_iter()
            .map(|(size, count)| (count, size))
            .max()?;
        let usual = results.iter().filter(|pattern| pattern.len() == size).flatten();
        let values = usual
            .map(|term| term.0)
            .sorted_by_key(|&input| (facts[input].spot, input))
            .dedup()
            .collect_vec();
        (count >= LEAST_RESULTS
            && values.len().is_power_of_two()
            && values.len() <= 2 * count.next_power_of_two())
        .then_some(())?;
        let numbers: FxHashMap<Node, usize> = values.iter().copied().zip(0..).collect();
        let rows = results.iter().filter_map(|pattern| {
            let mut row = vec![0; values.len()];
            pattern
                .iter()
                .try_for_each(|(input, sign)| numbers.get(input).map(|&at| row[at] = *sign))?;
            Some(row)
        });
        let bits_for = |bytes: usize| (8 * bytes / width as usize).ilog2() as usize;
        let layout = Layout {
            bits: (0..values.len().ilog2()).collect(),
            fixed: 0,
            block: bits_for(isa.block_bytes),
            register: bits_for(isa.register_bytes),
            unzips: if isa.family == Family::X86 { bits_for(4) } else { 0 },
        };
        let is_bytes = values.iter().all(|&input| graph.range(input).fits(8, false));
        let mut network = Self { rows: rows.collect(), values, layout, stages: Vec::new() };
        // A multiply-add combines neighbouring bytes as it widens them.
        if is_bytes && isa.adds_byte_products && network.can_pair(0) {
            let to = network.layout.register.min(count.ilog2() as usize - 1);
            network.layout.bits.remove(0);
            network.add_stage(graph, 0, to);
        }
        while !network.rows.is_empty() {
            let open = (0..network.layout.bits.len()).rev().filter(|&at| network.can_pair(at));
            let at = open.min_by_key(|&at| {
                (
                    ends_down && network.layout.bits[at] + 1 == count.ilog2(),
                    network.layout.effort(at),
                )
            })?;
            let bit = network.layout.bits[at];
            network.layout.separate(at);
            network.add_stage(graph, bit, usize::MAX);
        }
        Some(network.stages)
    }
}

/// For each node, the sum that it ends up in and its coefficient there, through sums with one use.
fn destinations(graph: &Graph, live: &[Node], uses: &[u32]) -> FxHashMap<Node, (Node, i128)> {
    let mut found = FxHashMap::default();
    for &sum in live.iter().rev().filter(|&&node| matches!(graph[node].kind, Kind::Sum { .. })) {
        let (root, factor) = found.get(&sum).copied().unwrap_or((sum, 1i128));
        let terms = graph.as_sum(sum).0.into_iter().filter(|term| uses[term.0.index()] == 1);
        found.extend(
            terms.filter_map(|(term, coef)| Some((term, (root, factor.checked_mul(coef)?)))),
        );
    }
    found
}

/// The same body with its network rebuilt; `None` if it has none.
pub fn rebuild(graph: &mut Graph, body: &Body, isa: &Isa) -> Option<Body> {
    let uses = graph.use_counts(body.roots());
    let live = (0..uses.len()).filter(|&index| uses[index] > 0).map(Node::at).collect_vec();
    let is_sum = |graph: &Graph, node: Node| matches!(graph[node].kind, Kind::Sum { .. });
    let sums = live.iter().copied().filter(|&node| is_sum(graph, node)).collect_vec();
    (sums.iter().filter(|sum| uses[sum.index()] > 1).count() >= LEAST_RESULTS).then_some(())?;
    let mut expansions = Expansions::of_up_to(MOST_TERMS);
    sums.iter().for_each(|&sum| _ = expansions.add(graph, sum));
    let others = live.iter().filter(|&&node| !is_sum(graph, node));
    let seen =
        others.flat_map(|&node| graph[node].args.iter().copied()).chain(body.roots()).unique();
    let results = seen.filter_map(|sum| Some((sum, pattern_of(&expansions, sum)?.0)));
    let results = results.filter(|result| result.1.len() >= LEAST_TERMS).collect_vec();
    // A sum that shares its inputs with no other is a plain total.
    let sharers = results.iter().counts_by(|result| result.1[0].0);
    let (seen, results): (Vec<_>, Vec<_>) =
        results.into_iter().filter(|result| sharers[&result.1[0].0] > 1).unzip();
    (seen.len() >= LEAST_RESULTS).then_some(())?;
    let demands = demand::exact_demands(graph, body);
    let widths =
        seen.iter().map(|&sum| graph.range(sum).width().min(lane_for(demands[sum.index()].into())));
    let width = widths.sorted().nth(seen.len() / 2).filter(|&width| width <= 32)?;
    graph.origin = graph.origin_of(seen[0]);
    let (facts, destinations) = (Facts::new(graph, body, &[]), destinations(graph, &live, &uses));
    let source = Source { live, uses, destinations };
    let mut rebuilt = |graph: &mut Graph, ends_down| {
        let stages = Network::build(graph, &results, isa, &facts, width, ends_down)?;
        let replacements = replacements(graph, &mut expansions, &sums, &stages);
        Some(Rebuilt { stages, replacements, source: &source })
    };
    let mut best = rebuilt(graph, false)?;
    if !best.ends_in_maxima(graph) {
        best = rebuilt(graph, true).filter(|other| other.ends_in_maxima(graph)).unwrap_or(best);
    }
    Some(best.put_in(graph, body))
}

/// What stands for each of the source's `sums` that a stage computes.
fn replacements(
    graph: &Graph,
    expansions: &mut Expansions,
    sums: &[Node],
    stages: &[Stage],
) -> FxHashMap<Node, Replacement> {
    let mut by_pattern = FxHashMap::default();
    for (index, stage) in stages.iter().enumerate() {
        for &new in stage.results.iter().flatten() {
            expansions.add(graph, new);
            by_pattern.extend(
                pattern_of(expansions, new).map(|(pattern, sign, _)| (pattern, (new, sign, index))),
            );
        }
    }
    let replace = |old: Node| {
        let (pattern, scale, constant) = pattern_of(expansions, old)?;
        let &(node, sign, stage) = by_pattern.get(&pattern)?;
        Some((old, Replacement { node, coef: scale * sign, constant, stage }))
    };
    sums.iter().copied().filter_map(replace).collect()
}

/// A sum of the source, as a multiple of a node of a stage, plus a constant.
#[derive(Clone, Copy)]
struct Replacement {
    node: Node,
    coef: i128,
    constant: i128,
    stage: usize,
}

/// The body as it was.
struct Source {
    live: Vec<Node>,
    uses: Vec<u32>,
    destinations: FxHashMap<Node, (Node, i128)>,
}

struct Rebuilt<'a> {
    stages: Vec<Stage>,
    replacements: FxHashMap<Node, Replacement>,
    source: &'a Source,
}

impl Rebuilt<'_> {
    /// What an absolute value of the source is that of.
    fn under_abs(&self, graph: &Graph, node: Node) -> Option<Replacement> {
        let operand = graph[node].args.first().filter(|_| graph[node].kind == Kind::Abs)?;
        self.replacements
            .get(operand)
            .copied()
            .filter(|new| new.coef.abs() == 1 && new.constant == 0)
    }

    /// Whether the last stage only adds `|a + b| + |a - b|` to sums, which is twice the greater of
    /// `|a|` and `|b|`.
    fn ends_in_maxima(&self, graph: &Graph) -> bool {
        let Source { live, uses, destinations } = self.source;
        let ends = live.iter().filter_map(|&abs| {
            Some((self.under_abs(graph, abs)?.node, (abs, destinations.get(&abs))))
        });
        let ends = ends.into_group_map();
        let end_of = |node: &Node| match ends.get(node)?[..] {
            [(abs, end)] if uses[graph[abs].args[0].index()] == 1 => end,
            _ => None,
        };
        let [sums, differences] = &self.stages[self.stages.len() - 1].results;
        sums.iter().zip(differences).all(|(a, b)| end_of(a).is_some() && end_of(a) == end_of(b))
    }

    fn put_in(self, graph: &mut Graph, body: &Body) -> Body {
        let mut packs = self.stages.iter().flat_map(|stage| stage.results.clone()).collect_vec();
        let mut maxima = FxHashMap::default();
        if self.ends_in_maxima(graph) {
            let Stage { operands, results } = &self.stages[self.stages.len() - 1];
            let greater = operands.iter().map(|pair| {
                let sizes = pair.map(|operand| graph.add(Kind::Abs, &[operand]));
                graph.fold(Fold::Max, &sizes)
            });
            let greater = greater.collect_vec();
            maxima.extend(
                results.iter().flat_map(|results| results.iter().copied().zip(greater.clone())),
            );
            packs.push(greater);
        }
        // The total of pixels needs no absolute value, but its lane gets one like its neighbours.
        let absolutes = self
            .source
            .live
            .iter()
            .filter_map(|&node| self.under_abs(graph, node))
            .counts_by(|new| new.stage);
        let is_absolute =
            |stage: usize| absolutes.get(&stage) > Some(&self.stages[stage].operands.len());
        let body = body.rewritten(graph, |graph, old, _| {
            if let Some(Replacement { node, .. }) = self.under_abs(graph, old) {
                return Some(
                    maxima.get(&node).copied().unwrap_or_else(|| graph.add(Kind::Abs, &[node])),
                );
            }
            let Replacement { mut node, coef, constant, stage } = *self.replacements.get(&old)?;
            if is_absolute(stage) && graph.range(node).lo >= 0 {
                node = graph.add(Kind::Abs, &[node]);
            }
            Some(graph.sum([(node, coef)], constant))
        });
        Body { packs, ..body }
    }
}
