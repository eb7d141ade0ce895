//! Reduces operations on any fixed type to those of the catalog.

use crate::catalog::LANE_NAMES;
use crate::shuffle::{self, GENERAL, LANE_BITS};
use crate::{Element, InstructionSet, Operand, Operation, Shape};

/// Longer vectors get no price, which bounds the work for a mask.
const MOST_LANES: u32 = 1024;

/// Gives reciprocal throughputs in cycles, or none for what the model does not cover.
pub struct Pricer<'a> {
    /// The target's instruction set.
    pub set: &'a InstructionSet,
    /// The price of an operation of the catalog.
    pub listed: &'a dyn Fn(Operation) -> Option<f64>,
}

impl Pricer<'_> {
    /// Whether the model has prices for this type.
    pub fn covers(shape: Shape) -> bool {
        let is_native = matches!(
            shape.element,
            Element::Int(8 | 16 | 32 | 64) | Element::Float | Element::Double
        );
        is_native && !shape.scalable && (1..=MOST_LANES).contains(&shape.lanes)
    }

    /// Arithmetic, an intrinsic, a cast or a reduction.
    pub fn operation(&self, operation: Operation) -> Option<f64> {
        let Operation { name, shape, .. } = operation;
        if !Self::covers(shape) {
            return None;
        }
        let step = name.strip_prefix("reduce.");
        if !shape.lanes.is_power_of_two() {
            return if step.is_some() { None } else { self.padded(operation) };
        }
        if operation.widest_bits() > self.set.widest(operation) {
            let half = operation.with_lanes(shape.lanes / 2);
            let other_half = match step {
                Some("fmin" | "fmax") => Operation { name: "fadd", ..half },
                Some(name) => Operation { name, ..half },
                None => half,
            };
            return Some(self.operation(half)? + self.operation(other_half)?);
        }
        let weaker =
            || self.operation(Operation { operand: operation.operand.weaker()?, ..operation });
        (self.listed)(operation).or_else(weaker)
    }

    /// An element-wise operation on a number of lanes that is no power of two.
    fn padded(&self, operation: Operation) -> Option<f64> {
        let (lanes, padded) = (operation.shape.lanes, operation.shape.lanes.next_power_of_two());
        let price = |lanes| self.operation(operation.with_lanes(lanes));
        let divides = ["udiv", "sdiv", "urem", "srem"].contains(&operation.name);
        if divides && operation.operand == Operand::Variable {
            // It goes lane by lane, and could trap in a lane that is padding.
            Some(price(padded)? * f64::from(lanes) / f64::from(padded))
        } else if operation.widest_bits() > self.set.register_bits {
            Some(price(padded / 2)? + price(lanes - padded / 2)?)
        } else {
            price(padded)
        }
    }

    /// An `insertelement` or `extractelement` at a known lane.
    pub fn lane(&self, is_insert: bool, shape: Shape, lane: u32) -> Option<f64> {
        if !Self::covers(shape) || lane >= shape.lanes {
            return None;
        }
        let lanes = self.lanes_in_register(shape.element, shape.lanes);
        let bits_below = lane % lanes * shape.element.bits();
        let place = usize::from(bits_below > 0) + usize::from(bits_below >= LANE_BITS);
        let name = LANE_NAMES[usize::from(is_insert)][place];
        (self.listed)(Operation::new(name, Shape { lanes, ..shape }))
    }

    /// A shuffle of one or two vectors of type `source`, to any length.
    pub fn shuffle(&self, source: Shape, mask: &[i32]) -> Option<f64> {
        let is_valid = |&index: &i32| i64::from(index) < 2 * i64::from(source.lanes);
        if !Self::covers(source) || mask.len() > MOST_LANES as usize || !mask.iter().all(is_valid) {
            return None;
        }
        let lanes = self.lanes_in_register(source.element, source.lanes.max(mask.len() as u32));
        let register = Shape::new(Element::Int(source.element.bits()), lanes);
        let mut pieces: Vec<_> = mask.chunks(lanes as usize).collect();
        // Equal registers of the result are made once.
        pieces.sort_unstable();
        pieces.dedup();
        pieces.iter().map(|piece| self.fill_register(register, source.lanes, piece)).sum()
    }

    /// A shuffle of one or two vectors whose mask is not known.
    pub fn any_shuffle(&self, shape: Shape, sources: u32) -> Option<f64> {
        if !Self::covers(shape) {
            return None;
        }
        let lanes = self.lanes_in_register(shape.element, shape.lanes);
        let registers = shape.lanes.div_ceil(lanes);
        let register = Shape::new(Element::Int(shape.element.bits()), lanes);
        Some(f64::from(registers) * self.merge(register, registers * sources)?)
    }

    fn lanes_in_register(&self, element: Element, lanes: u32) -> u32 {
        lanes.next_power_of_two().clamp(2, self.set.register_bits / element.bits())
    }

    /// One register of a shuffle's result.
    fn fill_register(&self, register: Shape, source_lanes: u32, piece: &[i32]) -> Option<f64> {
        let lanes = register.lanes;
        let mut sources = Vec::new();
        let mut mask = vec![-1; lanes as usize];
        for (entry, index) in mask.iter_mut().zip(piece) {
            let Ok(index) = u32::try_from(*index) else { continue };
            let source = (index / source_lanes, index % source_lanes / lanes);
            let slot = sources.iter().position(|known| *known == source).unwrap_or_else(|| {
                sources.push(source);
                sources.len() - 1
            });
            *entry = (slot as u32 * lanes + index % source_lanes % lanes) as i32;
        }
        if sources.len() > 2 {
            return self.merge(register, sources.len() as u32);
        }
        let Some((name, shape)) = shuffle::classify(register, &mask) else { return Some(0.0) };
        // With undefined entries, a mask can fit a class that has no full member of its shape.
        (self.listed)(Operation::new(name, shape))
            .or_else(|| self.merge(shape, sources.len() as u32))
    }

    /// Fills a register from anywhere in this many others.
    fn merge(&self, register: Shape, sources: u32) -> Option<f64> {
        // In a single lane, the in-lane classes are the most general.
        let names = match sources {
            1 => [GENERAL[0], "shuffle.repeated", "shuffle.broadcast"],
            _ => [GENERAL[1], "shuffle.in-lane2", "shuffle.unpack"],
        };
        let step = names.iter().find_map(|name| (self.listed)(Operation::new(name, register)))?;
        Some(step * f64::from(sources.max(2) - 1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::INSTRUCTION_SETS;

    /// Prices by the number of AVX2 instructions.
    fn with_counts(test: impl FnOnce(Pricer)) {
        let set = INSTRUCTION_SETS.iter().find(|set| set.name == "avx2").unwrap();
        let listed = |operation: Operation| {
            Some(set.opcodes(&operation.to_string())?.map(|(_, count)| f64::from(count)).sum())
        };
        test(Pricer { set, listed: &listed });
    }

    fn ints(lanes: u32) -> Shape {
        Shape::new(Element::Int(32), lanes)
    }

    #[test]
    fn other_types_reduce_to_the_catalog() {
        with_counts(|pricer| {
            let price = |name, lanes| pricer.operation(Operation::new(name, ints(lanes)));
            assert_eq!([7, 24, 32].map(|lanes| price("add", lanes)), [1.0, 3.0, 4.0].map(Some));
            assert_eq!(price("reduce.add", 16), price("reduce.add", 8).map(|half| half + 1.0));
            assert_eq!(
                [price("reduce.add", 3), price("frem", 4), price("add", 1 << 30)],
                [None; 3]
            );
            let by_eight =
                Operation { operand: Operand::PowerOfTwo, ..Operation::new("add", ints(8)) };
            assert_eq!(pricer.operation(by_eight), Some(1.0));
        });
    }

    #[test]
    fn shuffles_are_priced_a_register_at_a_time() {
        with_counts(|pricer| {
            let range = |start, end| (start..end).collect::<Vec<_>>();
            assert_eq!(pricer.shuffle(ints(16), &range(8, 16)), Some(0.0));
            assert_eq!(pricer.shuffle(ints(8), &range(4, 8)), Some(1.0));
            assert_eq!(pricer.shuffle(ints(4), &range(0, 8)), Some(1.0));
            assert_eq!(pricer.shuffle(ints(32), &[0; 32]), Some(1.0));
            assert_eq!(pricer.shuffle(ints(4), &[8]), None);
        });
    }

    #[test]
    fn every_valid_mask_has_a_price() {
        let mut random = fastrand::Rng::with_seed(1);
        with_counts(|pricer| {
            for _ in 0..5000 {
                let source = Shape::new(Element::Int(8 << random.u32(..4)), random.u32(2..40));
                let end = source.lanes as i32 * random.i32(1..=2);
                let mask: Vec<_> = (0..random.u32(1..40)).map(|_| random.i32(-3..end)).collect();
                assert!(pricer.shuffle(source, &mask).is_some(), "{source} {mask:?}");
            }
        });
    }
}
