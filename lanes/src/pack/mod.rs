//! Groups nodes into packs: lanes that one operation computes, as long as the code has them.
//!
//! Work flows from the results towards the loads. A request asks for nodes in a given lane order;
//! a pack answers it and makes requests for its own operands. A node is packed only once all its
//! users are, so packs cannot depend on each other in a circle. Requests of mixed operations wait
//! until nothing else is left, and are then regrouped together, which packs across rows. The
//! shuffles that this takes, transposes among them, are left to `lower`.

mod choices;
mod facts;
mod forms;
mod regroup;
mod seeds;
mod widths;

pub use choices::{Choices, Grain, Policy, Regroup};
pub use facts::Facts;
pub use seeds::{Conditions, RiskyRun, Seeds};

use crate::Range;
use crate::graph::{Fold, Graph, Kind, Node};
use crate::simplify::Body;
use crate::target::Isa;
use itertools::Itertools;

id! {
    /// A [`Pack`].
    PackId
}

id! {
    /// A request for some nodes in some order.
    RequestId
}

/// What one lane of a request asks for.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Lane {
    Any,
    Const(i128),
    Node(Node),
}

/// Where the value of a lane is found.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Source {
    Any,
    Const(i128),
    /// An input or a load.
    Leaf(Node),
    Packed(PackId, usize),
}

/// Values, each with its coefficient.
#[derive(Clone, Debug)]
pub struct Terms {
    pub values: RequestId,
    pub coefs: Vec<i128>,
}

/// What a pack computes.
#[derive(Clone, Debug)]
pub enum Form {
    /// Each lane is the sum of the same lane of all terms, and of a constant.
    Sum { terms: Vec<Terms>, constants: Vec<i128> },
    /// Each lane combines all lanes of its own terms, by `fold` or else by a sum, with a constant.
    Reduce { fold: Option<Fold>, lanes: Vec<(Vec<Terms>, i128)> },
    /// A sum of two floats, each with a coefficient of 1 or -1.
    FloatSum([Terms; 2]),
    /// Any other operation, lane by lane.
    Plain { kind: Kind, operands: Vec<RequestId> },
}

#[derive(Clone, Debug)]
pub struct Pack {
    pub form: Form,
    /// One of the nodes that it computes.
    pub lead: Node,
    /// What each lane holds; unknown where it holds only the low bits of its node.
    pub held: Vec<Range>,
    /// The width of a lane of the result.
    pub width: u32,
    /// The width that decides how many lanes a register takes.
    pub widest: u32,
}

struct Request {
    lanes: Vec<Lane>,
    /// The pack that computes these lanes in this order.
    adopted: Option<PackId>,
}

/// A body's nodes in packs.
pub struct Packing {
    pub packs: Vec<Pack>,
    pub seeds: Seeds,
    requests: Vec<Request>,
    homes: Vec<Option<(PackId, usize)>>,
}

impl Packing {
    pub fn source_of(&self, graph: &Graph, node: Node) -> Source {
        match (self.homes[node.index()], graph.as_const(node)) {
            (_, Some(value)) => Source::Const(value),
            (Some((pack, position)), _) => Source::Packed(pack, position),
            (None, _) => Source::Leaf(node),
        }
    }

    pub fn len_of(&self, request: RequestId) -> usize {
        self.requests[request.index()].lanes.len()
    }

    pub fn source(&self, graph: &Graph, request: RequestId, position: usize) -> Source {
        let request = &self.requests[request.index()];
        match (request.lanes.get(position), request.adopted) {
            (None | Some(Lane::Any), _) => Source::Any,
            (Some(&Lane::Const(value)), _) => Source::Const(value),
            (Some(_), Some(pack)) => Source::Packed(pack, position),
            (Some(&Lane::Node(node)), None) => self.source_of(graph, node),
        }
    }
}

/// What stays the same while different choices are tried.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub graph: &'a Graph,
    pub body: &'a Body,
    pub facts: &'a Facts,
    pub isa: &'a Isa,
}

struct Packer<'a> {
    graph: &'a Graph,
    facts: &'a Facts,
    isa: &'a Isa,
    choices: &'a mut Choices,
    out: Packing,
    /// Requests that still name a node without a pack.
    pending: Vec<RequestId>,
    /// How many uses of each node have made no request yet.
    waiting: Vec<u32>,
    /// How many low bits of each node are asked for.
    demand: Vec<u32>,
    /// The body's settled packs that are not made yet, with their live nodes.
    settled: Vec<Vec<Option<Node>>>,
    is_settled: Vec<bool>,
}

/// Packs every live node; `None` if some lanes fit no width.
pub fn pack(subject: Subject, choices: &mut Choices) -> Option<Packing> {
    let Subject { graph, body, facts, isa } = subject;
    let homes = vec![None; graph.len()];
    let out = Packing { packs: Vec::new(), seeds: Seeds::default(), requests: Vec::new(), homes };
    let (waiting, demand) = (facts.uses.clone(), vec![0; graph.len()]);
    let (settled, is_settled, pending) = (Vec::new(), vec![false; graph.len()], Vec::new());
    let mut packer =
        Packer { graph, facts, isa, choices, out, pending, waiting, demand, settled, is_settled };
    body.packs.iter().for_each(|lanes| packer.settle(lanes));
    packer.out.seeds = packer.seed(body);
    body.roots().for_each(|root| packer.release(root));
    loop {
        let mut pending = std::mem::take(&mut packer.pending);
        pending.retain(|&request| packer.open_nodes(request).next().is_some());
        if pending.is_empty() {
            return Some(packer.out);
        }
        packer.pending.clone_from(&pending);
        packer.step(&pending)?;
    }
}

impl Packer<'_> {
    fn lane_of(&self, node: Node) -> Lane {
        self.graph.as_const(node).map_or(Lane::Node(node), Lane::Const)
    }

    fn request(&mut self, lanes: Vec<Lane>, demand: u32) -> RequestId {
        for lane in &lanes {
            if let Lane::Node(node) = lane {
                self.demand[node.index()] = self.demand[node.index()].max(demand);
            }
        }
        let id = RequestId::at(self.out.requests.len());
        self.out.requests.push(Request { lanes, adopted: None });
        self.pending.push(id);
        id
    }

    fn request_address(&mut self, index: Node) {
        self.request(vec![self.lane_of(index)], self.graph.pointer_bits);
    }

    /// Notes that one use of `node` has made its request.
    fn release(&mut self, node: Node) {
        self.waiting[node.index()] -= 1;
        if let (Kind::Load { .. }, 0) = (&self.graph[node].kind, self.waiting[node.index()]) {
            let (base, index) = (self.graph[node].args[0], self.graph[node].args[1]);
            if !self.graph.is_leaf(index) && self.demand[index.index()] < self.graph.pointer_bits {
                self.request_address(index);
            }
            self.release(base);
            self.release(index);
        }
    }

    fn is_open(&self, node: Node) -> bool {
        self.out.homes[node.index()].is_none() && !self.graph.is_leaf(node)
    }

    fn is_ready(&self, node: Node) -> bool {
        self.waiting[node.index()] == 0 && !self.is_settled[node.index()]
    }

    /// Keeps the live nodes of `lanes` for one pack, if they still compute one thing.
    fn settle(&mut self, lanes: &[Node]) {
        let is_live = |node: &Node| self.facts.uses[node.index()] > 0;
        let lanes = lanes.iter().map(|&node| Some(node).filter(is_live)).collect_vec();
        let mut nodes = lanes.iter().flatten();
        if nodes.clone().map(|&node| self.facts[node].class).all_equal_value().is_ok()
            && nodes.all(|&node| self.is_open(node) && !self.is_settled[node.index()])
        {
            lanes.iter().flatten().for_each(|node| self.is_settled[node.index()] = true);
            self.settled.push(lanes);
        }
    }

    fn pack_settled(&mut self) -> Option<()> {
        let waiting = &self.waiting;
        let is_ready = |lanes: &mut Vec<Option<Node>>| {
            lanes.iter().flatten().all(|node| waiting[node.index()] == 0)
        };
        for lanes in self.settled.extract_if(.., is_ready).collect_vec() {
            self.make_pack(&lanes, *lanes.iter().flatten().next()?)?;
        }
        Some(())
    }

    fn lanes(&self, request: RequestId) -> &[Lane] {
        &self.out.requests[request.index()].lanes
    }

    fn nodes(&self, request: RequestId) -> impl Iterator<Item = Node> + Clone {
        self.lanes(request).iter().filter_map(|lane| match lane {
            Lane::Node(node) => Some(*node),
            _ => None,
        })
    }

    fn open_nodes(&self, request: RequestId) -> impl Iterator<Item = Node> + Clone {
        self.nodes(request).filter(|&node| self.is_open(node))
    }

    /// Packs something, and of what can be packed, that which leaves the most choice for later.
    fn step(&mut self, pending: &[RequestId]) -> Option<()> {
        let before = self.out.packs.len();
        self.pack_settled()?;
        if self.out.packs.len() > before {
            return Some(());
        }
        let (scalars, vectors): (Vec<_>, Vec<_>) =
            pending.iter().partition(|&&request| self.nodes(request).all_equal());
        let mut mixed = Vec::new();
        for &request in &vectors {
            if self.open_nodes(request).all(|node| self.is_ready(node))
                && !self.pack_as_asked(request)?
            {
                mixed.push(request);
            }
        }
        if self.out.packs.len() == before {
            let mut wanted = rustc_hash::FxHashSet::default();
            wanted.extend(vectors.iter().flat_map(|&request| self.open_nodes(request)));
            let alone = scalars.iter().filter_map(|&request| self.open_nodes(request).next());
            let alone = alone.filter(|&node| self.is_ready(node) && !wanted.contains(&node));
            self.pack_scalars(alone.unique().collect())?;
        }
        if self.out.packs.len() == before {
            vectors.iter().try_for_each(|&request| self.pack_registers(request))?;
        }
        if self.out.packs.len() == before {
            self.regroup(if mixed.is_empty() { &vectors } else { &mixed })?;
        }
        (self.out.packs.len() > before).then_some(())
    }
}
