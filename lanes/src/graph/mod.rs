//! The lane graph: a region's values as exact integers, free of machine widths.
//!
//! An `iN` of the source is a node with the same low `N` bits. Where the source depends on its
//! width (an extension, a right shift, a comparison), a `Wrap` makes the value exact, and vanishes
//! if the node's range fits already. So widths are left for the packer to choose. A float is the
//! integer with its bits, and a condition is all ones or zero. Equal nodes are one node.

pub mod bounds;
mod build;
mod choices;
mod expansion;
mod linear;
mod logic;
mod piecewise;
mod shortcuts;

pub use expansion::Expansions;
pub use linear::Linear;
pub use shortcuts::Zero;

use crate::{Elem, LaneOp, Range, Val};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

id! {
    /// A value in a [`Graph`]. Operands have smaller ids than their users.
    Node
}

impl Node {
    /// Sorts after every node.
    pub const LAST: Self = Self(u32::MAX);
}

id! {
    /// The addresses that lie at constant distances from each other.
    StreamId
}

/// An associative and commutative operation other than the sum.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Fold {
    And,
    Or,
    Xor,
    Min,
    Max,
}

/// What a node computes from its operands.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Kind {
    Const(i128),
    Input {
        index: usize,
        elem: Elem,
    },
    /// What memory held when the region began. The operands are the stream's base and index.
    Load {
        stream: StreamId,
        offset: i64,
        elem: Elem,
        signed: bool,
    },
    /// Each operand times its coefficient, plus a constant.
    Sum {
        coefs: SmallVec<[i128; 2]>,
        constant: i128,
    },
    Mul,
    Shl,
    /// Rounds down.
    Shr,
    /// Rounds towards zero.
    Div,
    Rem,
    Fold(Fold),
    Abs,
    /// The first operand, kept between two constants.
    Clamp,
    Less,
    Equal,
    Select,
    /// The value of a type that has the operand's low bits.
    Wrap {
        bits: u32,
        signed: bool,
    },
    /// An operation at fixed widths. Its range says how the result's bits are read.
    Machine {
        op: LaneOp,
        from: Elem,
        to: Elem,
    },
}

/// A node's definition.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Def {
    pub kind: Kind,
    pub args: SmallVec<[Node; 3]>,
}

/// See the module's documentation.
#[derive(Clone)]
pub struct Graph {
    defs: Vec<Def>,
    ranges: Vec<Range>,
    origins: Vec<Val>,
    interned: FxHashMap<Def, Node>,
    linear_forms: FxHashMap<Node, Linear>,
    pub pointer_bits: u32,
    /// The scalar instruction that new nodes stand for.
    pub origin: Val,
}

impl std::ops::Index<Node> for Graph {
    type Output = Def;

    fn index(&self, node: Node) -> &Def {
        &self.defs[node.index()]
    }
}

impl Graph {
    pub fn new(pointer_bits: u32) -> Self {
        Self {
            defs: Vec::new(),
            ranges: Vec::new(),
            origins: Vec::new(),
            interned: FxHashMap::default(),
            linear_forms: FxHashMap::default(),
            pointer_bits,
            origin: Val::at(0),
        }
    }

    pub fn len(&self) -> usize {
        self.defs.len()
    }

    pub fn range(&self, node: Node) -> Range {
        self.ranges[node.index()]
    }

    pub fn origin_of(&self, node: Node) -> Val {
        self.origins[node.index()]
    }

    pub fn as_const(&self, node: Node) -> Option<i128> {
        match self[node].kind {
            Kind::Const(value) => Some(value),
            _ => None,
        }
    }

    /// Whether the node is a constant, an input or a load.
    pub fn is_leaf(&self, node: Node) -> bool {
        matches!(self[node].kind, Kind::Const(_) | Kind::Input { .. } | Kind::Load { .. })
    }

    pub fn is_pointer(&self, node: Node) -> bool {
        matches!(self[node].kind, Kind::Input { elem, .. } | Kind::Load { elem, .. } if elem.is_pointer())
    }

    /// The terms and the constant of a sum; any other node is a sum of itself.
    pub fn as_sum(&self, node: Node) -> (SmallVec<[(Node, i128); 4]>, i128) {
        match &self[node].kind {
            Kind::Const(value) => (SmallVec::new(), *value),
            Kind::Sum { coefs, constant } => {
                (self[node].args.iter().copied().zip(coefs.iter().copied()).collect(), *constant)
            }
            _ => (smallvec::smallvec![(node, 1)], 0),
        }
    }

    pub fn constant(&mut self, value: i128) -> Node {
        self.intern(Kind::Const(value), &[], Range::exactly(value))
    }

    /// Adds a node whose range the caller knows, unless it is there already.
    pub fn intern(&mut self, kind: Kind, args: &[Node], range: Range) -> Node {
        let def = Def { kind, args: args.into() };
        if let Some(&node) = self.interned.get(&def) {
            return node;
        }
        let node = Node::at(self.defs.len());
        self.defs.push(def.clone());
        self.ranges.push(range);
        self.origins.push(self.origin);
        self.interned.insert(def, node);
        node
    }

    /// Adds a node as it stands, or the constant that its range proves it to be.
    pub fn add(&mut self, kind: Kind, args: &[Node]) -> Node {
        let ranges: SmallVec<[Range; 4]> = args.iter().map(|&arg| self.range(arg)).collect();
        let range = bounds::of(&kind, &ranges);
        let node = match range.single() {
            Some(value) => self.constant(value),
            None => self.intern(kind, args, range),
        };
        // The node may be an old one, of whose operands more is known by now.
        self.tighten(node, range);
        node
    }

    /// Records another range that the node is known to lie in.
    pub fn tighten(&mut self, node: Node, range: Range) {
        self.ranges[node.index()] = self.range(node).intersect(range);
    }

    /// How often each node is used by `roots` and by what they depend on.
    pub fn use_counts(&self, roots: impl IntoIterator<Item = Node>) -> Vec<u32> {
        let mut uses = vec![0; self.len()];
        roots.into_iter().for_each(|root| uses[root.index()] += 1);
        for index in (0..self.len()).rev() {
            if uses[index] > 0 {
                self.defs[index].args.iter().for_each(|arg| uses[arg.index()] += 1);
            }
        }
        uses
    }

    /// `roots` and all that they depend on, operands first.
    pub fn cone(&self, roots: impl IntoIterator<Item = Node>) -> Vec<Node> {
        let mut seen = rustc_hash::FxHashSet::default();
        let mut stack: Vec<Node> = roots.into_iter().collect();
        let mut cone = Vec::new();
        while let Some(node) = stack.pop() {
            if seen.insert(node) {
                cone.push(node);
                stack.extend(&self[node].args);
            }
        }
        cone.sort_unstable();
        cone
    }
}
