//! Decides which nodes share a pack, and in which order.

use super::facts::{NOWHERE, is_float_sum};
use super::{Grain, Lane, Packer, Regroup, RequestId};
use crate::graph::Node;
use itertools::Itertools;

/// Fewer independent scalars than this are not worth taking out of a vector again.
const LEAST_POOLED: usize = 4;

impl Packer<'_> {
    /// Packs a request in its own order, if all its lanes compute one thing. Says whether.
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
            let spot = |&node: &Node| self.facts[node].spot;
            let is_permuted = !nodes.is_sorted_by_key(spot);
            let sorted = (is_permuted && self.choices.policy.in_memory_order)
                .then(|| nodes.iter().copied().sorted_by_key(spot).collect());
            self.choices.has_permuted |= is_permuted;
            match sorted {
                Some(sorted) => self.pack_by(sorted, |_, _| 0)?,
                None => self.adopt(request, nodes[0])?,
            }
            return Some(true);
        }
        Some(false)
    }

    /// Packs the whole registers of a request that are ready and compute one thing each.
    pub(super) fn pack_registers(&mut self, request: RequestId) -> Option<()> {
        let Some(first) =
            self.open_nodes(request).next().filter(|_| !self.choices.policy.all_scalar)
        else {
            return Some(());
        };
        let width = self.demand[first.index()].min(self.facts[first].born);
        let class = |lane: &Lane| match *lane {
            Lane::Node(node) if self.is_open(node) && self.is_ready(node) => {
                Some(self.facts[node].class)
            }
            _ => None,
        };
        let (grain, register) =
            (self.choices.policy.grain, self.choices.policy.register_bytes * 8 / width as usize);
        let size = if grain == Grain::Register { register } else { register.min(4) };
        let registers = self.lanes(request).chunks_exact(size);
        let pure = registers.filter(|lanes| {
            lanes.iter().map(class).all_equal_value().is_ok_and(|class| class.is_some())
        });
        let nodes = pure
            .unique()
            .flatten()
            .filter_map(|lane| if let Lane::Node(node) = lane { Some(*node) } else { None })
            .collect_vec();
        let together = if grain == Grain::FourApart { size } else { nodes.len().max(1) };
        let mut parts = nodes.chunks(together).filter(|_| nodes.iter().all_unique());
        parts.try_for_each(|part| {
            self.pack_by(part.to_vec(), |packer, node| packer.facts[node].class)
        })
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
        // A chain of float sums goes first, so that all its terms are ready at once.
        let is_sum = |&node: &Node| is_float_sum(&self.graph[node].kind);
        if nodes.iter().any(is_sum) && !nodes.iter().all(is_sum) {
            self.choices.has_pools = true;
            if self.choices.policy.pools_scalars {
                nodes.retain(is_sum);
            }
        }
        let counts = nodes
            .iter()
            .filter(|&&node| facts[node].spot != NOWHERE)
            .counts_by(|&node| facts[node].class);
        let is_pooled = |node: &Node| {
            facts[*node].spot != NOWHERE && counts[&facts[*node].class] >= LEAST_POOLED
        };
        self.choices.has_pools |= nodes.iter().any(is_pooled);
        self.choices.has_pooled_sites |=
            nodes.iter().any(|node| is_pooled(node) && facts[*node].site.is_some());
        if self.choices.policy.pools_scalars {
            let pooled = nodes.extract_if(.., |node| is_pooled(node));
            let pooled = match self.choices.policy.regroup {
                Regroup::BySite => pooled
                    .sorted_by_key(|&node| (facts[node].site, self.graph.origin_of(node)))
                    .collect(),
                _ => pooled.sorted_by_key(|&node| (facts[node].shape, facts[node].spot)).collect(),
            };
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
        let facts = self.facts;
        let has_sites = nodes.iter().all(|&node| facts[node].site.is_some());
        self.choices.has_mixed = true;
        self.choices.has_repeats |= repeats;
        self.choices.has_sites |= has_sites;
        let how = self.choices.policy.regroup;
        match if how == Regroup::BySite && !has_sites { Regroup::Keep } else { how } {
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
            Regroup::BySite => {
                nodes.sort_by_key(|&node| (facts[node].site, self.graph.origin_of(node)))
            }
        }
        if self.choices.policy.grain == Grain::FourApart {
            return self.pack_by(nodes, |packer, node| packer.facts[node].shape);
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
