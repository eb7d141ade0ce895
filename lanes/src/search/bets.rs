//! Bets that wide numbers are small, as samples, coefficients and weights nearly always are.
//!
//! C's types say little about ranges, so a transform on `int` needs wide lanes that real data never
//! fills. A plan that is made for narrower inputs runs behind a test of them.

use crate::graph::{Expansions, Fold, Graph, Kind, Node, bounds};
use crate::simplify::{Body, demand};
use crate::{Elem, Range};
use itertools::Itertools;

/// The widths that are tried, widest first.
const WIDTHS: [u32; 8] = [16, 15, 14, 13, 12, 11, 10, 9];
/// A single number, such as a weight, is taken for a byte where data has no more bits than this.
const WIDEST_WITH_BYTE_WEIGHTS: u32 = 10;
/// The fewest products that go into a transform, for a bet on them and not on their factors.
const LEAST_PRODUCTS: usize = 16;
/// The most work that may remain, as a share of all, for a bet to be worth a plan.
const REQUIRED_SHARE: f32 = 0.72;
/// A wider bet is safer, and is taken if it leaves no more than this much of the least work.
const MOST_FOR_SAFETY: f32 = 1.15;

/// Leaves of one type and origin, or products of such, which are tested together.
#[derive(Clone)]
pub struct Stake {
    pub leaves: Vec<Node>,
    elem: Elem,
    is_amount: bool,
    /// The range that they are bet to lie in. Its size is a power of two.
    pub range: Range,
}

/// The factors of a product, which may be cut to the width of its type; none for any other node.
fn factors(graph: &Graph, node: Node) -> &[Node] {
    match graph[node].kind {
        Kind::Wrap { bits: 32, signed: true } => factors(graph, graph[node].args[0]),
        Kind::Mul => &graph[node].args,
        _ => &[],
    }
}

impl Stake {
    fn with_width(&self, graph: &Graph, width: u32) -> Self {
        let is_signed = self.leaves.iter().any(|&leaf| graph.range(leaf).lo < 0);
        let is_weight = self.leaves.len() == 1 && width <= WIDEST_WITH_BYTE_WEIGHTS;
        let bits = if is_weight { 8 } else { width.min(self.elem.bits() - 1) };
        Self {
            range: if self.is_amount {
                Range::of_type(4, false)
            } else {
                Range::of_type(bits, is_signed)
            },
            ..self.clone()
        }
    }

    /// A range for an input or load that makes the bet likely to hold, if it is part of the bet.
    pub fn range_for(&self, graph: &Graph, node: Node) -> Option<Range> {
        let is_factor = |&leaf: &Node| factors(graph, leaf).contains(&node);
        let root = self.range.hi.isqrt();
        let of_factor = || self.leaves.iter().any(is_factor).then(|| Range::new(-root, root));
        self.leaves.contains(&node).then_some(self.range).or_else(of_factor)
    }

    /// Whether the bet holds.
    pub fn test(&self, graph: &mut Graph) -> Node {
        let raised =
            self.leaves.iter().map(|&leaf| graph.sum([(leaf, 1)], -self.range.lo)).collect_vec();
        let any = graph.fold(Fold::Or, &raised);
        let (any, size) = (
            graph.wrap(any, self.elem.bits(), false),
            graph.constant(self.range.hi - self.range.lo + 1),
        );
        graph.less(any, size)
    }
}

/// Roughly how many bits of vector work `body` takes if the bets hold.
fn work(
    graph: &Graph,
    body: &Body,
    (live, expansions): &(Vec<Node>, Expansions),
    stakes: &[Stake],
) -> f32 {
    let mut ranges = (0..graph.len()).map(|index| graph.range(Node::at(index))).collect_vec();
    for stake in stakes {
        stake
            .leaves
            .iter()
            .for_each(|leaf| ranges[leaf.index()] = ranges[leaf.index()].intersect(stake.range));
    }
    for &node in live.iter().filter(|&&node| !graph.is_leaf(node)) {
        let args: smallvec::SmallVec<[Range; 4]> =
            graph[node].args.iter().map(|arg| ranges[arg.index()]).collect();
        let range = bounds::of(&graph[node].kind, &args)
            .intersect(expansions.range(node, |term| ranges[term.index()]));
        ranges[node.index()] = ranges[node.index()].intersect(range);
    }
    // Code that shifts or tests what would always give the same was written for larger values.
    let is_pointless = |&node: &Node| {
        matches!(graph[node].kind, Kind::Shr | Kind::Less)
            && ranges[node.index()].single().is_some()
    };
    if live.iter().any(is_pointless) {
        return f32::INFINITY;
    }
    let width = |node: Node| ranges[node.index()].width();
    let demands = demand::demands(graph, body, |node, position, bits| {
        demand::of_operand(graph, node, position, bits.min(width(node)))
            .min(width(graph[node].args[position]))
    });
    let of_node = |&node: &Node| {
        let def = &graph[node];
        let lane = def
            .args
            .iter()
            .map(|arg| demands[arg.index()])
            .chain([demands[node.index()].min(width(node))])
            .max();
        let products = match &def.kind {
            Kind::Sum { coefs, .. } => coefs.iter().filter(|coef| coef.abs() > 2).count(),
            Kind::Mul => 1,
            _ => 0,
        };
        let lane = crate::range::lane_for(lane.unwrap_or(8).into()).min(64);
        let is_native = lane <= 16 || def.args.iter().all(|&arg| width(arg) <= 16);
        // Few operations on 64-bit lanes are single instructions, and they widen their whole pack.
        let lane = if lane == 64 { 256 } else { lane };
        lane as usize * (def.args.len().max(2) - 1 + if is_native { 0 } else { 2 * products })
    };
    live.iter().filter(|&&node| !graph.is_leaf(node)).map(of_node).sum::<usize>() as f32
}

/// The integer leaves that are no part of an address and that `can_test` admits.
fn candidates(
    graph: &Graph,
    body: &Body,
    live: &[Node],
    can_test: impl Fn(Node) -> bool,
) -> Vec<Stake> {
    let addresses = graph.cone(body.addresses.iter().flatten().copied());
    let shifts = live.iter().filter(|&&node| matches!(graph[node].kind, Kind::Shl | Kind::Shr));
    let masked = shifts
        .map(|&shift| graph[shift].args[1])
        .flat_map(|amount| [amount].into_iter().chain(graph[amount].args.first().copied()));
    let amounts = masked.unique().collect_vec();
    let leaves = live.iter().filter_map(|&node| match graph[node].kind {
        Kind::Input { elem, .. } => Some(((node, 0, elem), node)),
        Kind::Load { elem, signed, .. } => {
            Some(((graph[node].args[0], 1 + usize::from(signed), elem), node))
        }
        _ => None,
    });
    let is_wide_int = |elem: Elem| matches!(elem, Elem::I16 | Elem::I32 | Elem::I64);
    let leaves = leaves.filter(|&((.., elem), node)| {
        is_wide_int(elem) && addresses.binary_search(&node).is_err() && can_test(node)
    });
    // Coefficients and their scales can each be large, but not both at once.
    let uses = graph.use_counts(body.roots());
    let is_scaled = |&node: &Node| {
        let is_factor = |&arg: &Node| {
            matches!(graph[arg].kind, Kind::Load { .. }) && uses[arg.index()] == 1 && can_test(arg)
        };
        let factors = factors(graph, node);
        uses[node.index()] > 1
            && graph.range(node).width() == 32
            && !factors.is_empty()
            && factors.iter().all(is_factor)
    };
    let products = live.iter().copied().filter(is_scaled).collect_vec();
    if products.len() >= LEAST_PRODUCTS {
        return vec![Stake {
            leaves: products,
            elem: Elem::I32,
            is_amount: false,
            range: Range::ANY,
        }];
    }
    let groups = leaves.into_group_map().into_iter().sorted().flat_map(|((.., elem), leaves)| {
        // A few loads from one object are the fields of a struct of parameters.
        let size = if leaves.len() < 4 { 1 } else { leaves.len() };
        leaves.chunks(size).map(|leaves| (elem, leaves.to_vec())).collect_vec()
    });
    groups
        .map(|(elem, leaves)| Stake {
            is_amount: amounts.contains(&leaves[0]),
            leaves,
            elem,
            range: Range::ANY,
        })
        .collect()
}

/// The fewest and safest bets that save much of the work; `None` if none do.
pub fn propose(graph: &Graph, body: &Body, can_test: impl Fn(Node) -> bool) -> Option<Vec<Stake>> {
    let live = graph.cone(body.roots());
    let open = Some(candidates(graph, body, &live, can_test))
        .filter(|open| (1..=8).contains(&open.len()))?;
    let mut expansions = Expansions::default();
    for &node in &live {
        match graph[node].kind {
            // No bet is made under which an `int` would still overflow.
            Kind::Wrap { bits: 32.., .. } => expansions.equate(node, graph[node].args[0]),
            _ => _ = expansions.add(graph, node),
        }
    }
    let live = (live, expansions);
    let priced = |width: u32| {
        let stakes = open.iter().map(|stake| stake.with_width(graph, width)).collect_vec();
        (work(graph, body, &live, &stakes), stakes)
    };
    let (all, least) = (
        work(graph, body, &live, &[]),
        WIDTHS.into_iter().rev().map(|width| priced(width).0).find(|work| work.is_finite())?,
    );
    if least > REQUIRED_SHARE * all {
        return None;
    }
    let (rest, mut stakes) =
        WIDTHS.into_iter().map(priced).find(|bet| bet.0 <= MOST_FOR_SAFETY * least)?;
    for index in (0..stakes.len()).rev() {
        let stake = stakes.remove(index);
        if work(graph, body, &live, &stakes) > 1.02 * rest {
            stakes.insert(index, stake);
        }
    }
    Some(stakes)
}
