//! Running sums whose every value is used. The lanes of a register get theirs in a few steps, each
//! of which doubles the number of terms that a lane has taken in.

use super::{Body, demand};
use crate::graph::{Graph, Kind, Node};
use crate::range::lane_for;
use crate::target::Isa;
use crate::{Elem, LaneOp, Range};
use itertools::Itertools;
use rustc_hash::FxHashMap;

/// The fewest values of a running sum.
const LEAST_VALUES: usize = 4;

/// The most sums that take turns in one array.
const MOST_CHANNELS: usize = 4;

/// The values of the sum from `start` to `end` that something else uses, and what each adds to the
/// one before.
fn chain(graph: &mut Graph, uses: &[u32], start: Node, end: Node) -> Option<Vec<(Node, Node)>> {
    let mut follows = vec![false; end.index() + 1];
    for node in (start.index()..=end.index()).map(Node::at) {
        follows[node.index()] =
            node == start || graph[node].args.iter().any(|arg| follows[arg.index()]);
    }
    let (mut links, mut node, mut value) = (Vec::new(), end, end);
    let (mut added, mut constant) = (Vec::new(), 0);
    while node != start {
        matches!(graph[node].kind, Kind::Sum { .. }).then_some(())?;
        let (terms, own) = graph.as_sum(node);
        let (before, rest): (Vec<_>, Vec<_>) =
            terms.into_iter().partition(|term| follows[term.0.index()]);
        let [(before, 1)] = before[..] else { return None };
        (node, constant) = (before, constant + own);
        added.extend(rest);
        if node == start || uses[node.index()] > 1 {
            links.push((value, graph.sum(added.drain(..), std::mem::take(&mut constant))));
            value = node;
        }
    }
    links.reverse();
    Some(links)
}

/// Builds the packs of one scan, in lanes of `elem`.
struct Scan<'a> {
    graph: &'a mut Graph,
    elem: Elem,
    packs: &'a mut Vec<Vec<Node>>,
}

impl Scan<'_> {
    fn pack(
        &mut self,
        lanes: impl Iterator<Item = [Node; 2]>,
        make: impl Fn(&mut Graph, Node, Node) -> Node,
    ) -> Vec<Node> {
        let nodes = lanes.map(|[a, b]| make(self.graph, a, b)).collect_vec();
        self.packs.push(nodes.clone());
        nodes
    }

    /// The sums of `start` and each term with those before it, and the last once more as a scalar
    /// of type `whole`.
    fn sums(&mut self, isa: &Isa, start: Node, terms: &[Node], whole: Elem) -> (Vec<Node>, Node) {
        let [block, register] = [isa.block_bytes, isa.register_bytes]
            .map(|bytes| (bytes / self.elem.bytes()).min(terms.len()));
        let (mut sums, zero) = (terms.to_vec(), self.graph.constant(0));
        // As an operation of the machine, adding zero stays a lane of its own.
        let (elem, limits) = (self.elem, Range::of_type(self.elem.bits(), true));
        let add = |graph: &mut Graph, a: Node, b: Node| {
            let exact =
                Some(graph.range(a).plus(graph.range(b))).filter(|range| range.within(limits));
            graph.machine(LaneOp::Add, elem, &[a, b], exact.unwrap_or(limits))
        };
        for reach in (0..register.ilog2()).map(|level| 1 << level) {
            // Lanes slide within a block; across blocks, all take the last of the block before.
            let earlier = |at: usize| match reach < block {
                true => (at % block >= reach).then(|| at - reach),
                false => (at & reach != 0).then(|| at / reach * reach - 1),
            };
            sums = self.pack(
                (0..sums.len()).map(|at| [sums[at], earlier(at).map_or(zero, |at| sums[at])]),
                add,
            );
        }
        let mut starts = vec![start];
        for lanes in sums.chunks(register) {
            // This sum must not be the last lane's, which takes far longer to get.
            let (args, range) = (
                [starts[starts.len() - 1], lanes[register - 1]],
                Range::of_type(whole.bits(), true),
            );
            starts.push(self.graph.machine(LaneOp::Add, whole, &args, range));
        }
        let sums =
            self.pack((0..sums.len()).map(|at| [sums[at], starts[at / register]]), Graph::plus);
        (sums, starts[starts.len() - 1])
    }
}

/// The sums that run through memory, as in `a[i] += a[i - 1]`: the load that starts each, and its end.
fn through_memory(graph: &Graph, body: &Body, uses: &[u32]) -> Vec<(Node, Node)> {
    let runs =
        body.stores.chunk_by(|a, b| a.stream == b.stream && a.end() == b.offset).collect_vec();
    let live = (0..uses.len()).filter(|&index| uses[index] > 0).map(Node::at);
    let sums = live.filter_map(|node| {
        let Kind::Load { stream, offset, elem, .. } = graph[node].kind else { return None };
        let run = runs
            .iter()
            .find(|run| (run[0].stream, run[0].elem) == (stream, elem) && offset < run[0].offset)?;
        let distance = ((run[0].offset - offset) as usize).div_ceil(elem.bytes());
        let channels = (distance..=MOST_CHANNELS).find(|&channels| {
            run.get(channels - distance)
                .is_some_and(|store| graph[store.value].args.contains(&node))
        })?;
        Some((node, run[channels - distance..].iter().step_by(channels).next_back()?.value))
    });
    sums.collect()
}

/// The same body with its running sums as scans; `None` if it has none. `carried` has the inputs
/// that are no induction variables, each with the number of the output that it gets next.
pub fn rebuild(
    graph: &mut Graph,
    body: &Body,
    isa: &Isa,
    carried: &[(Node, usize)],
) -> Option<Body> {
    let uses = graph.use_counts(body.roots());
    let numbers = carried.iter().filter(|carried| !body.outputs[carried.1].1.is_pointer());
    let mut ends = numbers
        .map(|&(start, output)| (start, body.outputs[output].0[0], Some(output)))
        .collect_vec();
    ends.extend(
        through_memory(graph, body, &uses).into_iter().map(|(start, end)| (start, end, None)),
    );
    (!ends.is_empty()).then_some(())?;
    let demands = demand::exact_demands(graph, body);
    let (mut packs, mut replacements, mut totals) = (Vec::new(), FxHashMap::default(), Vec::new());
    for (start, end, output) in ends {
        let links = (end > start).then(|| chain(graph, &uses, start, end)).flatten();
        let (values, terms): (Vec<_>, Vec<_>) = links.into_iter().flatten().unzip();
        let demand = values.iter().chain([&start]).map(|value| demands[value.index()]).max()?;
        let is_scan = terms.len() >= LEAST_VALUES
            && terms.len().is_power_of_two()
            && terms.iter().all_unique();
        // Lanes hold either all that the terms add up to, or all the bits that count.
        let sizes = terms.iter().map(|&term| graph.range(term).union(Range::exactly(0)));
        let exact = sizes.fold(Range::exactly(0), Range::plus).width_as(true);
        let Some(whole) = Elem::try_int(lane_for(demand.into())).filter(|_| is_scan) else {
            continue;
        };
        let elem = Elem::int(whole.bits().min(exact));
        graph.origin = graph.origin_of(values[0]);
        let mut scan = Scan { graph, elem, packs: &mut packs };
        let (sums, total) = scan.sums(isa, start, &terms, whole);
        replacements.extend(values.iter().copied().zip(sums.iter().copied()));
        // Where each trip uses the sum before it adds to it, so does each lane.
        if uses[start.index()] > 1 {
            let before = scan.pack(sums.into_iter().zip(terms).map(Into::into), Graph::minus);
            replacements.extend([start].into_iter().chain(values).zip(before));
        }
        totals.extend(output.map(|output| (output, total)));
    }
    (!replacements.is_empty()).then_some(())?;
    let mut body = body.rewritten(graph, |_, old, _| replacements.get(&old).copied());
    totals.into_iter().for_each(|(output, total)| body.outputs[output].0[0] = total);
    Some(Body { packs, ..body })
}
