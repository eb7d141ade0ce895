//! Makes a pack: lines up the operands of its lanes, and requests them.

use super::facts::{NOWHERE, Spot, is_float_sum};
use super::{Form, Lane, Pack, PackId, Packer, Regroup, Terms};
use crate::graph::{Fold, Kind, Node};
use crate::{LaneOp, Range};
use itertools::Itertools;
use smallvec::{SmallVec, smallvec};

/// Fewer terms of one family than this stay scalars in a reduction.
const LEAST_REDUCED: usize = 4;

/// The operands of one lane, with their coefficients.
type Row = SmallVec<[(Lane, i128); 4]>;

/// The operand that leaves the other as it is, given the other's range.
fn neutral(fold: Fold, range: Range) -> i128 {
    match fold {
        Fold::And => -1,
        Fold::Or | Fold::Xor => 0,
        Fold::Min => range.hi,
        Fold::Max => range.lo,
    }
}

impl Packer<'_> {
    /// Whether an operation like `lead` can hand `node` on unchanged.
    pub(super) fn passes_through(&self, lead: Node, node: Node) -> bool {
        let range = self.graph.range(node);
        let first = self.graph[lead].args[0];
        match self.graph[lead].kind {
            Kind::Sum { .. } | Kind::Mul | Kind::Fold(Fold::And | Fold::Or | Fold::Xor) => true,
            Kind::Abs => {
                range.lo >= 0 && range.width_as(true) <= self.graph.range(first).width_as(true)
            }
            Kind::Wrap { bits, signed } => range.fits(bits, signed),
            Kind::Shr | Kind::Clamp => {
                range.union(self.graph.range(first)).width() <= self.graph.range(first).width()
            }
            _ => false,
        }
    }

    /// Sorts alike operands of different lanes into the same position.
    fn rank(&self, node: Node) -> (bool, u64, Spot, Node) {
        let fact = &self.facts[node];
        let kind = if matches!(self.graph[node].kind, Kind::Load { .. }) { 0 } else { fact.family };
        (self.graph.as_const(node).is_some(), kind, fact.spot, node)
    }

    /// The operands of `node` in a pack like `lead`. `by_coef` if all lanes have the same.
    fn row(&self, node: Node, lead: Node, by_coef: bool) -> Row {
        let (def, range) = (&self.graph[node], self.graph.range(node));
        let constant = |value| (Lane::Const(value), 1);
        if self.facts[node].family != self.facts[lead].family {
            let mut row: Row = smallvec![(Lane::Node(node), 1)];
            match self.graph[lead].kind {
                Kind::Mul => row.push(constant(1)),
                Kind::Shr => row.push(constant(0)),
                Kind::Clamp => row.extend([constant(range.lo), constant(range.hi)]),
                _ => {}
            }
            return row;
        }
        let mut terms: SmallVec<[(Node, i128); 4]> = def.args.iter().map(|&arg| (arg, 1)).collect();
        let commuting = match def.kind {
            Kind::Sum { .. } => {
                terms = self.graph.as_sum(node).0;
                terms.len()
            }
            Kind::Machine { op: LaneOp::FSub, .. } => {
                terms[1].1 = -1;
                2
            }
            Kind::Machine { op, .. } if op.commutes() => 2,
            Kind::Mul | Kind::Equal | Kind::Fold(_) => terms.len(),
            _ => 0,
        };
        // In a butterfly, the first operand of each lane is the one that stood in its place.
        let in_place = !by_coef
            && terms.len() == 2
            && terms.iter().all(|term| self.facts.uses[term.0.index()] > 1);
        terms[..commuting].sort_by_key(|&(term, coef)| {
            let moved = in_place && self.facts[term].spot != self.facts[node].spot;
            (if by_coef { -coef } else { 0 }, moved, self.rank(term))
        });
        terms.into_iter().map(|(term, coef)| (self.lane_of(term), coef)).collect()
    }

    /// Makes one pack of `lanes`. Those of another family than `lead` pass through it.
    pub(super) fn make_pack(&mut self, lanes: &[Option<Node>], lead: Node) -> Option<PackId> {
        let (graph, facts) = (self.graph, self.facts);
        let nodes = lanes.iter().flatten().copied().collect_vec();
        let kind = &graph[lead].kind;
        let by_coef = nodes.iter().map(|&node| facts[node].class).all_equal();
        let rows =
            lanes.iter().map(|lane| lane.map(|node| self.row(node, lead, by_coef))).collect_vec();
        let slots = rows.iter().flatten().map(|row| row.len()).max()?;
        let range_of = |slot: usize| {
            let ranges = rows.iter().flatten().filter_map(|row| match row.get(slot)?.0 {
                Lane::Node(node) => Some(graph.range(node)),
                Lane::Const(value) => Some(Range::exactly(value)),
                Lane::Any => None,
            });
            ranges.reduce(Range::union)
        };
        let operand_ranges = (0..slots).filter_map(range_of).collect_vec();
        let multiplies = rows.iter().flatten().flatten().any(|term| term.1.abs() > 2);
        let mut widths = self.widths(&nodes, lead, &operand_ranges, multiplies)?;
        let constant_of = |lane: &Option<Node>| match lane.map(|node| &graph[node].kind) {
            Some(Kind::Sum { constant, .. }) => *constant,
            _ => 0,
        };
        let reduces = matches!(kind, Kind::Sum { .. } | Kind::Fold(_))
            && !self.choices.policy.all_scalar
            && nodes.len() == lanes.len()
            && (slots > 2 * LEAST_REDUCED || slots >= LEAST_REDUCED && lanes.len() == 1);
        let form = if reduces {
            let fold = if let Kind::Fold(fold) = kind { Some(*fold) } else { None };
            let terms = |(row, lane): (&Row, _)| {
                (self.reduced_terms(row, widths.operand), constant_of(lane))
            };
            let lanes = rows.iter().flatten().zip(lanes).map(terms).collect();
            if fold.is_none()
                && nodes.iter().all(|&node| graph.range(node).width() <= widths.result)
            {
                widths.result = widths.result.max(32);
            }
            Form::Reduce { fold, lanes }
        } else {
            let mut column = |slot: usize| {
                let usual =
                    rows.iter().flatten().find_map(|row| row.get(slot)).map_or(1, |term| term.1);
                let (asked, coefs) = (rows.iter().zip(lanes))
                    .map(|(row, lane)| match (row.as_ref().map(|row| row.get(slot)), kind) {
                        (Some(Some(&term)), _) => term,
                        (Some(None), &Kind::Fold(fold)) => {
                            (Lane::Const(neutral(fold, graph.range(lane.unwrap_or(lead)))), 1)
                        }
                        (Some(None), _) => (Lane::Const(0), usual),
                        (None, _) => (Lane::Any, usual),
                    })
                    .unzip();
                Terms { values: self.request(asked, widths.operand), coefs }
            };
            match kind {
                Kind::Sum { .. } => Form::Sum {
                    terms: (0..slots).map(column).collect(),
                    constants: lanes.iter().map(constant_of).collect(),
                },
                _ if is_float_sum(kind) => Form::FloatSum([column(0), column(1)]),
                _ => Form::Plain {
                    kind: kind.clone(),
                    operands: (0..slots).map(|slot| column(slot).values).collect(),
                },
            }
        };
        let id = PackId::at(self.out.packs.len());
        for (position, lane) in lanes.iter().enumerate() {
            let computed = lane.filter(|&node| facts[node].family == facts[lead].family);
            if let Some(node) = computed.filter(|&node| self.is_open(node)) {
                self.out.homes[node.index()] = Some((id, position));
                graph[node].args.iter().for_each(|&arg| self.release(arg));
            }
        }
        let held = |lane: &Option<Node>| {
            let range = graph.range(lane.unwrap_or(lead));
            if range.width() <= widths.result { range } else { Range::ANY }
        };
        let (held, width) = (lanes.iter().map(held).collect(), widths.result);
        let widest =
            if matches!(kind, Kind::Machine { .. }) { width.max(widths.operand) } else { width };
        if lanes.len() > 1 && !self.choices.lane_widths.contains(&width) {
            self.choices.lane_widths.push(width);
        }
        self.out.packs.push(Pack { form, lead, held, width, widest });
        Some(id)
    }

    /// The terms of a reduction, as vectors of alike terms and single ones. Their order is free.
    fn reduced_terms(&mut self, row: &Row, demand: u32) -> Vec<Terms> {
        let facts = self.facts;
        let fact = |term: &(Lane, i128)| match term.0 {
            Lane::Node(node) => Some(facts[node]),
            _ => None,
        };
        let own_family = |term: &(Lane, i128)| {
            fact(term).filter(|fact| fact.spot != NOWHERE).map(|fact| fact.family)
        };
        let counts = row.iter().counts_by(own_family);
        // An absolute value that its range made needless leaves a gap among the others.
        let lead = row.iter().max_by_key(|term| counts[&own_family(term)]).copied();
        let family = |term: &(Lane, i128)| match (lead, term.0) {
            (Some(lead @ (Lane::Node(usual), _)), Lane::Node(node))
                if self.graph[usual].kind == Kind::Abs
                    && own_family(term).is_some()
                    && self.passes_through(usual, node) =>
            {
                own_family(&lead)
            }
            _ => own_family(term),
        };
        let row = row.iter().map(|term| (family(term), *term)).collect_vec();
        let sorted = row
            .into_iter()
            .sorted_by_key(|(family, term)| (*family, fact(term).map(|fact| fact.spot)));
        let mut terms = Vec::new();
        for (family, group) in &sorted.chunk_by(|term| term.0) {
            let mut group = group.map(|term| term.1).collect_vec();
            let is_vector = group.len() >= LEAST_REDUCED && family.is_some();
            let shape = |term: &(Lane, i128)| fact(term).map(|fact| fact.shape);
            if is_vector && self.choices.policy.regroup != Regroup::Keep {
                group.sort_by_key(shape);
            }
            for part in group.chunks(if is_vector { group.len() } else { 1 }) {
                let (lanes, coefs) = part.iter().copied().unzip();
                terms.push(Terms { values: self.request(lanes, demand), coefs });
            }
        }
        terms
    }
}
