//! What the packer wants to know of each node: what it is like, and where its data comes from.

use crate::graph::{Fold, Graph, Kind, Node};
use crate::simplify::Body;
use crate::{Elem, LaneOp};
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;

/// How many levels of operands a shape covers.
const SHAPE_DEPTH: usize = 3;

/// The place in memory that a value stands in for: base, stream and offset.
pub type Spot = (Node, usize, i64);

/// The spot of a value that does not come from memory.
pub const NOWHERE: Spot = (Node::LAST, 0, 0);

#[derive(Clone, Copy)]
pub struct Fact {
    /// Equal for nodes that one vector operation can compute, if need be with extra work.
    pub family: u64,
    /// Equal for nodes that it can compute with none.
    pub class: u64,
    /// Equal for nodes whose operands are alike too.
    pub shape: u64,
    pub spot: Spot,
    /// The instruction of the source, if an unrolled loop ran it several times.
    pub site: Option<usize>,
    /// The width at which the value arises if nothing asks for fewer bits.
    pub born: u32,
}

pub struct Facts {
    facts: Vec<Fact>,
    pub uses: Vec<u32>,
}

impl std::ops::Index<Node> for Facts {
    type Output = Fact;

    fn index(&self, node: Node) -> &Fact {
        &self.facts[node.index()]
    }
}

fn hash(value: impl std::hash::Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

/// A hash that ignores the order of its parts.
fn hash_all(parts: impl Iterator<Item = u64>) -> u64 {
    parts.map(|part| hash(hash(part).rotate_left(29))).fold(0, u64::wrapping_add)
}

pub fn is_float_sum(kind: &Kind) -> bool {
    matches!(kind, Kind::Machine { op: LaneOp::FAdd | LaneOp::FSub, .. })
}

fn family_and_class(graph: &Graph, node: Node) -> (u64, u64) {
    let def = &graph[node];
    let (family, detail) = match &def.kind {
        Kind::Const(_) | Kind::Input { .. } => (hash(0), 0),
        Kind::Load { elem, .. } => (hash((1, elem.bits(), def.args[0])), 0),
        Kind::Sum { coefs, .. } => (hash(2), hash_all(coefs.iter().map(hash))),
        Kind::Machine { op, to, .. } if is_float_sum(&def.kind) => (hash((3, to)), hash(op)),
        // A lane that is not wanted could divide by zero.
        Kind::Div | Kind::Rem if graph.as_const(def.args[1]).is_none() => (hash((4, node)), 0),
        Kind::Fold(_) => (hash((5, &def.kind)), hash(def.args.len())),
        kind => (hash((5, kind)), 0),
    };
    (family, hash((family, detail)))
}

fn born(graph: &Graph, facts: &[Fact], node: Node) -> u32 {
    let def = &graph[node];
    let inherited = |args: &[Node]| args.iter().map(|arg| facts[arg.index()].born.min(32)).max();
    let exact = || def.args.iter().map(|&arg| graph.range(arg)).reduce(crate::Range::union);
    let own = graph.range(node).width();
    let least = match def.kind {
        Kind::Load { elem, .. } | Kind::Machine { to: elem, .. } => return elem.bits(),
        Kind::Wrap { bits, .. } => return bits,
        Kind::Const(_) | Kind::Input { .. } => return own,
        Kind::Select => return own.max(inherited(&def.args[1..]).unwrap_or(8)).min(64),
        Kind::Sum { .. } | Kind::Mul | Kind::Shl | Kind::Fold(Fold::And | Fold::Or | Fold::Xor) => {
            own
        }
        _ => own.max(exact().map_or(8, |range| range.width())),
    };
    least.max(inherited(&def.args).unwrap_or(Elem::I8.bits())).min(64)
}

impl Facts {
    pub fn new(graph: &Graph, body: &Body, sites: &[usize]) -> Self {
        let uses = graph.use_counts(body.roots());
        let blank = Fact { family: 0, class: 0, shape: 0, spot: NOWHERE, site: None, born: 8 };
        let mut facts = vec![blank; graph.len()];
        let mut shapes = vec![[0; SHAPE_DEPTH]; graph.len()];
        // What is computed from a settled pack follows its order, before that of any memory.
        let settled: FxHashMap<Node, i64> =
            body.packs.iter().flatten().copied().zip(i64::MIN..).collect();
        let mut claimed = vec![false; graph.len()];
        for node in (0..graph.len()).filter(|&index| uses[index] > 0).map(Node::at) {
            let def = &graph[node];
            let (family, class) = family_and_class(graph, node);
            let operands = if graph.is_leaf(node) { &[] } else { &def.args[..] };
            let below =
                |depth: usize| hash_all(operands.iter().map(|arg| shapes[arg.index()][depth]));
            shapes[node.index()] =
                std::array::from_fn(|depth| hash((class, depth.checked_sub(1).map(below))));
            // The sum and the difference of a butterfly take one operand's place each, as they
            // would in a transform that works in place.
            let shares = matches!(def.kind, Kind::Sum { .. }) || is_float_sum(&def.kind);
            let placed = operands.iter().filter(|arg| facts[arg.index()].spot != NOWHERE);
            let giver =
                placed.min_by_key(|arg| (shares && claimed[arg.index()], facts[arg.index()].spot));
            let spot = match (&def.kind, giver) {
                _ if let Some(&place) = settled.get(&node) => (Node::at(0), 0, place),
                (Kind::Load { stream, offset, .. }, _) => (def.args[0], stream.index(), *offset),
                (_, Some(giver)) => {
                    claimed[giver.index()] |= shares && operands.len() == 2;
                    facts[giver.index()].spot
                }
                _ => NOWHERE,
            };
            let (shape, born) = (shapes[node.index()][SHAPE_DEPTH - 1], born(graph, &facts, node));
            let site = sites.get(graph.origin_of(node).index()).copied();
            facts[node.index()] = Fact { family, class, shape, spot, site, born };
        }
        let runs = facts.iter().filter_map(|fact| fact.site).counts();
        facts.iter_mut().for_each(|fact| fact.site = fact.site.filter(|site| runs[site] > 1));
        Self { facts, uses }
    }
}
