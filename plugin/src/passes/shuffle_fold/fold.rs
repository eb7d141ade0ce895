//! Rebuilds a shuffle's lanes from further back, where that needs cheaper shuffles.
//!
//! A set of lanes is made either by one shuffle of at most two vectors, or, if all come from the
//! same lane-wise operation, by doing that operation on the matching lanes of its operands.

use super::lanes::{self, Lane, Shape};
use crate::passes::dead_code;
use crate::tti::{self, Priced};
use rvtti_ffi::ir::{Block, Builder, Opcode, Value};
use std::collections::HashMap;

/// How many sets of lanes one search looks at.
const STEP_BUDGET: usize = 32;
/// The cycles of a shuffle that the model has no price for. None is made unless it is a splat.
const UNPRICED: f64 = 1.0;

/// An index into the search's nodes.
#[derive(Clone, Copy)]
struct NodeId(usize);

enum Recipe<'ir> {
    /// One or two vectors, seen in this shape, and a mask. There is no mask for an identity.
    Gather(Vec<Value<'ir>>, Shape<'ir>, Option<Vec<i32>>),
    /// The operation that these share, on other inputs.
    Operate(Vec<Value<'ir>>, Vec<NodeId>),
    Scalar(Value<'ir>),
}

struct Node<'ir> {
    shape: Shape<'ir>,
    recipe: Recipe<'ir>,
    /// The cycles of its own shuffle.
    cost: f64,
    /// An estimate of the cycles saved by it and its inputs.
    gain: f64,
}

/// One search for a better way to make a shuffle.
pub struct Search<'ir> {
    block: Block<'ir>,
    register_bits: u32,
    /// Whether to look through shuffles that have other users, and so may stay.
    passes_shared: bool,
    nodes: Vec<Node<'ir>>,
    known: HashMap<(Shape<'ir>, Vec<Lane<'ir>>), Option<NodeId>>,
}

/// What replaces `root`, and what is then unused, if there is anything cheaper.
pub fn fold<'ir>(root: Value<'ir>, register_bits: u32) -> Option<(Value<'ir>, Vec<Value<'ir>>)> {
    let (block, own) = (root.block()?, Shape::of(root).filter(|shape| shape.width > 1)?);
    // Bytes can be followed through bitcasts to any type.
    let bytes = (own.width > 8).then(|| own.with_width(8));
    let mut attempts =
        [own].into_iter().chain(bytes).flat_map(|shape| [(shape, true), (shape, false)]);
    attempts.find_map(|(shape, passes_shared)| {
        let (nodes, known) = (Vec::new(), HashMap::new());
        let mut search = Search { block, register_bits, passes_shared, nodes, known };
        let top = search.plan(shape, shape.lanes_of(root), root)?;
        let dying = search.judge(top, root)?;
        let builder = Builder::before(root);
        let value = search.emit(top, &builder, &mut HashMap::new());
        Some((builder.cast(Opcode::LLVMBitCast, value, root.ty()), dying))
    })
}

impl<'ir> Search<'ir> {
    fn plan(
        &mut self,
        shape: Shape<'ir>,
        lanes: Vec<Lane<'ir>>,
        root: Value<'ir>,
    ) -> Option<NodeId> {
        let key = (shape, lanes);
        if let Some(&known) = self.known.get(&key) {
            return known;
        }
        (self.known.len() < STEP_BUDGET).then_some(())?;
        self.known.insert(key.clone(), None);

        let mut passed = Vec::new();
        let is_open =
            |at: Value<'ir>| self.passes_shared || at == root || at.users().nth(1).is_none();
        let lanes = lanes::follow(key.1.clone(), shape.width, self.block, is_open, &mut passed);
        let saved: f64 = passed.iter().map(|&shuffle| self.price_of(shuffle)).sum();
        let options = [self.operate(shape, &lanes, root), self.gather(shape, &lanes)];
        let best = options.into_iter().flatten().max_by(|a, b| a.gain.total_cmp(&b.gain))?;
        let id = self.add(Node { gain: best.gain + saved, ..best });
        self.known.insert(key, Some(id));
        Some(id)
    }

    fn add(&mut self, node: Node<'ir>) -> NodeId {
        self.nodes.push(node);
        NodeId(self.nodes.len() - 1)
    }

    fn gather(&self, shape: Shape<'ir>, lanes: &[Lane<'ir>]) -> Option<Node<'ir>> {
        let sources = lanes::sources(lanes);
        let bits = Shape::of(*sources.first()?)?.bits();
        let is_alike = |&source: &Value<'ir>| Shape::of(source).map(Shape::bits) == Some(bits);
        (sources.len() <= 2 && sources.iter().all(is_alike)).then_some(())?;
        let from = Shape { count: bits / shape.width, ..shape };
        let entry = |(source, index)| (index + u32::from(source != sources[0]) * from.count) as i32;
        let mask: Vec<_> = lanes.iter().map(|lane| lane.map_or(-1, entry)).collect();
        let is_identity = from == shape && mask.iter().zip(0..).all(|(&a, b)| a < 0 || a == b);
        let is_constant = sources.iter().all(|source| source.is_constant());
        let is_splat = || mask.iter().all(|&entry| entry == mask[0]).then_some(UNPRICED);
        let cost = if is_identity || is_constant {
            0.0
        } else {
            self.price(from, &mask).or_else(is_splat)?
        };
        let recipe = Recipe::Gather(sources, from, (!is_identity).then_some(mask));
        Some(Node { shape, recipe, cost, gain: -cost })
    }

    fn operate(
        &mut self,
        shape: Shape<'ir>,
        lanes: &[Lane<'ir>],
        root: Value<'ir>,
    ) -> Option<Node<'ir>> {
        let models = lanes::sources(lanes);
        let first = *models.first()?;
        let is_alike = |&model: &Value<'ir>| {
            model.block() == Some(self.block)
                && model.is_lanewise()
                && model.is_same_operation(first)
        };
        (models.iter().all(is_alike) && Shape::of(first)?.element == shape.element).then_some(())?;
        let mut inputs = Vec::new();
        for (position, input) in first.inputs().enumerate() {
            inputs.push(if input.ty().as_vector().is_some() {
                let of_input = |(model, index): (Value<'ir>, _)| (model.operand(position), index);
                let lanes = lanes.iter().map(|lane| lane.map(of_input)).collect();
                self.plan(Shape { count: shape.count, ..Shape::of(input)? }, lanes, root)?
            } else {
                models.iter().all(|model| model.operand(position) == input).then_some(())?;
                self.add(Node { shape, recipe: Recipe::Scalar(input), cost: 0.0, gain: 0.0 })
            });
        }
        let gain = inputs.iter().map(|input| self.nodes[input.0].gain).sum();
        Some(Node { shape, recipe: Recipe::Operate(models, inputs), cost: 0.0, gain })
    }

    /// The cycles of a shuffle. Picking whole registers takes none.
    fn price(&self, from: Shape<'ir>, mask: &[i32]) -> Option<f64> {
        let lanes = (self.register_bits / from.width) as usize;
        let is_register = |part: &[i32]| {
            part[0] >= 0
                && part[0] % lanes as i32 == 0
                && part.iter().zip(part[0]..).all(|(&a, b)| a == b)
        };
        if from.bits().is_multiple_of(self.register_bits) && mask.chunks(lanes).all(is_register) {
            return Some(0.0);
        }
        tti::cycles(self.block.function(), Priced::Shuffle(mask), from.ty())
    }

    fn price_of(&self, shuffle: Value<'ir>) -> f64 {
        let price = || self.price(Shape::of(shuffle.operand(0))?, &shuffle.shuffle_mask()?);
        price().unwrap_or(UNPRICED)
    }

    /// Whether prices can be trusted for this shape. Back ends promote shorter vectors, and turn
    /// shuffles of longer ones into structured loads and stores.
    fn fits(&self, shape: Shape) -> bool {
        (64..=self.register_bits).contains(&shape.bits())
    }

    /// What the plan at `top` leaves unused, if the plan is a gain.
    fn judge(&self, top: NodeId, root: Value<'ir>) -> Option<Vec<Value<'ir>>> {
        let (mut used, mut kept, mut replaced) = (vec![top.0], Vec::new(), Vec::new());
        let (mut cost, mut shuffles, mut is_odd) = (0.0, 0, false);
        let mut next = 0;
        while let Some(node) = used.get(next).map(|&index| &self.nodes[index]) {
            next += 1;
            cost += node.cost;
            shuffles += usize::from(node.cost > 0.0);
            match &node.recipe {
                Recipe::Gather(sources, from, _) => {
                    kept.extend(sources);
                    is_odd |= node.cost > 0.0 && !(self.fits(*from) && self.fits(node.shape));
                }
                Recipe::Scalar(value) => kept.push(value),
                Recipe::Operate(models, inputs) => {
                    // An operation is done once, and on no more lanes than before.
                    let lanes = Shape::of(models[0])?.count * models.len() as u32;
                    (node.shape.count <= lanes && !models.iter().any(|m| replaced.contains(&m)))
                        .then_some(())?;
                    replaced.extend(models);
                    for input in inputs {
                        if !used.contains(&input.0) {
                            used.push(input.0);
                        }
                    }
                }
            }
        }
        let is_traced = |at: Value<'ir>| {
            at.is_lanewise()
                || matches!(at.opcode(), Some(Opcode::LLVMShuffleVector | Opcode::LLVMBitCast))
        };
        let is_local = |at: Value<'ir>| at.block() == Some(self.block) && !kept.contains(&&at);
        let dying = dead_code::dying_with(&[root], |at| is_local(at) && is_traced(at));
        let old: Vec<_> = dying.iter().filter(|at| at.shuffle_mask().is_some()).collect();
        let fits = |at| Shape::of(at).is_some_and(|shape| self.fits(shape));
        is_odd |= !old.iter().all(|at| fits(**at) && fits(at.operand(0)));
        let is_cheaper =
            cost < old.iter().map(|at| self.price_of(**at)).sum() && shuffles < old.len();
        let pays = is_cheaper && !(is_odd && shuffles > 0) && !kept.contains(&&root);
        (pays && replaced.iter().all(|model| dying.contains(model))).then_some(dying)
    }

    fn emit(
        &self,
        id: NodeId,
        builder: &Builder<'ir>,
        made: &mut HashMap<usize, Value<'ir>>,
    ) -> Value<'ir> {
        if let Some(&value) = made.get(&id.0) {
            return value;
        }
        let node = &self.nodes[id.0];
        let value = match &node.recipe {
            Recipe::Scalar(value) => *value,
            Recipe::Gather(sources, from, mask) => {
                let cast = |&source| builder.cast(Opcode::LLVMBitCast, source, from.ty());
                let (first, second) =
                    (cast(&sources[0]), sources.get(1).map_or(from.ty().poison(), cast));
                mask.as_ref().map_or(first, |mask| builder.shuffle(first, second, mask))
            }
            Recipe::Operate(models, inputs) => {
                let inputs: Vec<_> =
                    inputs.iter().map(|&input| self.emit(input, builder, made)).collect();
                builder.like(node.shape.ty(), models, &inputs)
            }
        };
        made.insert(id.0, value);
        value
    }
}
