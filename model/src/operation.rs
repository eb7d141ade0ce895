//! One operation on one type. Its text is the key of the opcode tables and of `[cycles]`.

use crate::{Element, Shape};
use std::fmt;

/// What is known about an operation's last operand.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Operand {
    /// Nothing.
    Variable,
    /// Every lane has the same value.
    Uniform,
    /// A constant whose lanes differ.
    Constant,
    /// The same constant in every lane.
    Splat,
    /// The same power of two in every lane.
    PowerOfTwo,
}

impl Operand {
    /// Every class.
    pub const ALL: [Self; 5] =
        [Self::Variable, Self::Uniform, Self::Constant, Self::Splat, Self::PowerOfTwo];

    /// The name in profiles and traces.
    pub fn name(self) -> &'static str {
        ["variable", "uniform", "constant", "splat", "power-of-two"][self as usize]
    }

    /// The class to try when an operation gains nothing from this one.
    pub(crate) fn weaker(self) -> Option<Self> {
        match self {
            Self::Variable => None,
            Self::PowerOfTwo => Some(Self::Splat),
            Self::Uniform | Self::Constant | Self::Splat => Some(Self::Variable),
        }
    }
}

/// An operation, such as `lshr <8 x i32> by splat` or `zext <8 x i16> to i32`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Operation<'a> {
    /// An opcode, an intrinsic without `llvm.`, or another name from the catalog.
    pub name: &'a str,
    /// The type of the first operand.
    pub shape: Shape,
    /// What is known about the last operand.
    pub operand: Operand,
    /// The element type that a cast gives.
    pub to: Option<Element>,
}

impl<'a> Operation<'a> {
    /// An operation on unknown values that is no cast.
    pub fn new(name: &'a str, shape: Shape) -> Self {
        Self { name, shape, operand: Operand::Variable, to: None }
    }

    /// The same operation on another number of lanes.
    pub fn with_lanes(self, lanes: u32) -> Self {
        Self { shape: Shape { lanes, ..self.shape }, ..self }
    }

    /// The width of the operand or the result, whichever is wider.
    pub fn widest_bits(self) -> u32 {
        let result = Shape { element: self.to.unwrap_or(self.shape.element), ..self.shape };
        self.shape.bits().max(result.bits())
    }
}

impl fmt::Display for Operation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.name, self.shape)?;
        if self.operand != Operand::Variable {
            write!(f, " by {}", self.operand.name())?;
        }
        self.to.map_or(Ok(()), |element| write!(f, " to {element}"))
    }
}
