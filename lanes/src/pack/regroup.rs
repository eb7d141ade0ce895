//! Decides which nodes share a pack, and in which order.

use super::facts::NOWHERE;
use super::{Lane, Packer, Regroup, RequestId};
use crate::graph::Node;
use itertools::Itertools;

/// Fewer independent scalars than this are not worth taking out of a vector again.
const LEAST_POOLED: usize = 4;

impl Packer<'_> {
    /// Packs a request in its own order, if each of its registers computes one thing. Says whether.
    pub(super) fn pack_as_asked(&mut self, request: RequestId) -> Option<bool> {
        let nodes = self.nodes(request).collect_vec();
        if self.choices.policy.all_scalar || !nodes.iter().all(|&node| self.is_open(node)) {
            return Some(false);
        }
        let is_pure = |nodes: &[Node]| nodes.iter().map(|&node| self.facts[node].class).all_equal();
        if is_pure(&nodes)
            && nodes.iter().all_unique()
            && 2 * nodes.len() > self.lanes(request).len()
        {
            return self.adopt(request, nodes[0]).map(|()| true);
        }
        let width = self.demand[nodes[0].index()].min(self.facts[nodes[0]].born);
        let register = self.choices.policy.register_bytes * 8 / width as usize;
        let registers = nodes.chunks(register).unique().collect_vec();
        let is_aligned = nodes.len() == self.lanes(request).len()
            && registers.iter().all(|nodes| nodes.len() == register && is_pure(nodes))
            && registers.iter().copied().flatten().all_unique();
        if is_aligned {
            self.pack_by(registers.concat(), |packer, node| packer.facts[node].class)?;
        }
        Some(is_aligned)
    }

    /// Packs the nodes of a request where they are, as operations of the family of `lead`.
    fn adopt(&mut self, request: RequestId, lead: Node) -> Option<()> {
        let lanes = self.lanes(request).iter().map(|lane| match lane {
            Lane::Node(node) => Some(*node),
            _ => None,
        });
        let pack = self.make_pack(&lanes.collect_vec(), lead)?;
        self.out.requests[request.index()].adopted = Some(pack);
        Some(())
    }

    /// Makes a pack of the nodes with each key, in their order.
    fn pack_by(&mut self, nodes: Vec<Node>, key: fn(&Self, Node) -> u64) -> Option<()> {
        let keys = nodes.iter().map(|&node| key(self, node)).unique().collect_vec();
        let mut groups = nodes.into_iter().into_group_map_by(|&node| key(self, node));
        for group in keys.iter().filter_map(|key| groups.remove(key)) {
            self.make_pack(&group.iter().copied().map(Some).collect_vec(), group[0])?;
        }
        Some(())
    }

    pub(super) fn pack_scalars(&mut self, mut nodes: Vec<Node>) -> Option<()> {
        let facts = self.facts;
        let counts = nodes
            .iter()
            .filter(|&&node| facts[node].spot != NOWHERE)
            .counts_by(|&node| facts[node].class);
        let is_pooled = |node: &Node| {
            facts[*node].spot != NOWHERE && counts[&facts[*node].class] >= LEAST_POOLED
        };
        self.choices.has_pools |= nodes.iter().any(is_pooled);
        if self.choices.policy.pools_scalars {
            let pooled = nodes.extract_if(.., |node| is_pooled(node));
            let pooled =
                pooled.sorted_by_key(|&node| (facts[node].shape, facts[node].spot)).collect();
            self.pack_by(pooled, |packer, node| packer.facts[node].class)?;
        }
        nodes.into_iter().try_for_each(|node| self.make_pack(&[Some(node)], node).map(drop))
    }

    /// Packs the ready nodes of requests that cannot be packed as they are.
    pub(super) fn regroup(&mut self, requests: &[RequestId]) -> Option<()> {
        let ready = |packer: &Self| {
            let open = requests.iter().flat_map(|&request| packer.open_nodes(request));
            open.filter(|&node| packer.is_ready(node)).unique().collect_vec()
        };
        let mut nodes = ready(self);
        if self.choices.policy.all_scalar || nodes.len() == 1 {
            return self.pack_scalars(nodes);
        }
        let repeats = requests.iter().any(|&request| !self.open_nodes(request).all_unique());
        let options = &Regroup::ALL[..Regroup::ALL.len() - usize::from(!repeats)];
        let facts = self.facts;
        self.choices.has_mixed = true;
        match self.choices.choose(options, self.choices.policy.regroup) {
            how @ (Regroup::Keep | Regroup::Repeat) => {
                for &request in requests {
                    if let Some(lead) = self.lead_in_place(request, how == Regroup::Repeat) {
                        self.adopt(request, lead)?;
                    }
                }
                nodes.retain(|&node| self.is_open(node));
                return self.pack_by(nodes, |packer, node| packer.facts[node].family);
            }
            Regroup::ByShape => nodes.sort_by_key(|&node| (facts[node].shape, facts[node].spot)),
            Regroup::ByColumn => {
                let columns = requests.iter().flat_map(|&request| self.by_column(request));
                let wanted: rustc_hash::FxHashSet<Node> = nodes.into_iter().collect();
                nodes = columns.filter(|node| wanted.contains(node)).unique().collect();
            }
            Regroup::InOrder => {}
        }
        self.pack_by(nodes, |packer, node| packer.facts[node].class)
    }

    /// The nodes of a request, read down the columns of the shortest row that repeats.
    fn by_column(&self, request: RequestId) -> Vec<Node> {
        let nodes = self.nodes(request).collect_vec();
        let repeats_after = |key: fn(&super::facts::Fact) -> u64| {
            (2..=nodes.len() / 2).find(|&row| {
                nodes
                    .iter()
                    .zip(&nodes[row..])
                    .all(|(&a, &b)| key(&self.facts[a]) == key(&self.facts[b]))
            })
        };
        let row =
            repeats_after(|fact| fact.shape).or(repeats_after(|fact| fact.class)).unwrap_or(1);
        (0..row).flat_map(|column| nodes[column..].iter().copied().step_by(row)).collect()
    }

    /// A node whose operation can compute every lane of the request.
    fn lead_in_place(&self, request: RequestId, may_repeat: bool) -> Option<Node> {
        let nodes = self.nodes(request).collect_vec();
        let is_free = |&node: &Node| self.graph.is_leaf(node) || self.is_open(node);
        if !nodes.iter().all(is_free) || !(may_repeat || self.open_nodes(request).all_unique()) {
            return None;
        }
        let leads = self.open_nodes(request).unique_by(|&node| self.facts[node].family);
        let kin = |lead: Node| {
            nodes.iter().filter(|&&node| self.facts[node].family == self.facts[lead].family).count()
        };
        let covers = |&lead: &Node| {
            nodes.iter().all(|&node| match self.facts[node].family == self.facts[lead].family {
                true => self.is_ready(node),
                false => self.passes_through(lead, node),
            })
        };
        leads
            .filter(covers)
            .max_by_key(|&lead| kin(lead))
            .filter(|&lead| 4 * kin(lead) >= nodes.len())
    }
}
