//! Kernels in the manner of codecs, which free choices would seldom put together.

use super::Generator;
use super::idioms::{self, Growth};
use super::memory::Buffer;
use super::nest::{Shape, Trips};
use super::types::{Expr, I8, I16, I32, Type, U8, U16, U32};
use crate::choices::Choices;

/// What a kernel is mostly about.
#[derive(Clone, Copy, PartialEq)]
pub enum Theme {
    Anything,
    /// Pixels times weights that are only known at run time, often in rows of any width.
    Weights,
    /// A transform of coefficients.
    Transform,
    /// A transform of differences of pixels, two to a word, and the sum of its magnitudes.
    Packed,
    /// One loop idiom, over any number of elements.
    Idiom,
    /// A whole function in a usual manner.
    Routine,
}

impl Theme {
    pub fn choose(choices: &mut Choices) -> Self {
        use Theme::*;
        choices.weighted(&[
            (80, Anything),
            (10, Weights),
            (6, Transform),
            (4, Packed),
            (20, Idiom),
            (12, Routine),
        ])
    }

    pub fn shape(self, choices: &mut Choices) -> Shape {
        use Trips::{Constant, RunTime};
        let (rows, columns) = match self {
            Self::Anything => return Shape::choose(choices),
            Self::Idiom => (Constant(1), RunTime),
            Self::Routine => (Constant(8), Constant(8)),
            Self::Weights => choices.weighted(&[
                (2, (Constant(2), Constant(16))),
                (2, (Constant(4), Constant(8))),
                (1, (Constant(1), RunTime)),
                (1, (RunTime, Constant(16))),
                (6, (RunTime, RunTime)),
            ]),
            _ => choices
                .weighted(&[(4, (4, 4)), (1, (8, 8)), (1, (8, 4))].map(
                    |(weight, (rows, columns))| (weight, (Constant(rows), Constant(columns))),
                )),
        };
        Shape { rows, columns, members: 1 }
    }

    pub fn buffers(self, choices: &mut Choices, shape: Shape) -> [Buffer; 3] {
        let mut buffers = Buffer::choose(choices, shape.width(), shape.members);
        let pixels = [(6, U8), (1, U16)];
        let types: [&[(usize, Type)]; 3] = match self {
            Self::Anything | Self::Idiom => return buffers,
            Self::Weights => [&pixels, &pixels, &[(3, I16), (3, I32), (2, U8), (1, U16), (1, U32)]],
            Self::Transform => [&[(2, U8), (1, I16)], &[(3, I16), (1, I32)], &[(1, I16)]],
            Self::Routine => {
                [&pixels, &[(3, I16), (3, U8), (1, I32)], &[(2, I16), (2, U8), (1, I8), (1, I32)]]
            }
            Self::Packed => [&[(1, I32)], &pixels, &[(9, U8), (1, I8)]],
        };
        for (buffer, types) in buffers.iter_mut().zip(types) {
            buffer.ty = choices.weighted(types);
            buffer.bits = buffer.ty.bits.min(choices.pick(&[9, 10, 12, 16]));
        }
        buffers
    }
}

impl Generator {
    /// An argument, or what is in memory for the whole block or for each column.
    fn weight(&mut self) -> Expr {
        let in_memory = |column| self.element(2, "0", column, "0");
        let weights = [
            (3, Expr::new("c", I32, 8)),
            (3, Expr::new("e", I32, 16)),
            (2, in_memory("0")),
            (1, in_memory("1")),
            (1, in_memory("x")),
        ];
        self.choices.weighted(&weights)
    }

    /// Stores a clipped, weighted pixel or mean of two.
    pub fn weighted_store(&mut self) {
        let operands = [self.load(1), self.weight(), self.load(0), self.weight()];
        let spellings = [
            "($a * $b + $r) >> $k",
            "(($a * $b + $r) >> $k) + $d",
            "($a * $b + $c * $d + $r) >> $k",
            "($a * $b + $c * (64 - $b) + 32) >> 6",
            "$a * $b >> ($d & 31)",
            "($a * 8 + $b * 3 + 4) >> 3",
        ];
        let weighted = self.apply(Growth::Multiplies, &spellings, &operands);
        let clipped = self.apply(Growth::Clips, idioms::CLIPS, &[weighted]);
        let to = self.destination();
        self.emit(format!("{to} = {clipped};"));
    }

    /// Stores a transform's result, scaled down and clipped, perhaps added to what was there.
    pub fn reconstruction(&mut self) {
        let (to, operand) = (self.element(0, "y", "x", "0"), self.block_element());
        let spellings = ["($a + 4) >> 3", "(($a + 32) >> 6) + $b", "($a >> $k) + $b"];
        let scaled = self.apply(Growth::Adds, &spellings, &[operand, to.clone()]);
        let clipped = self.apply(Growth::Clips, idioms::CLIPS, &[scaled]);
        self.emit(format!("{to} = {clipped};"));
    }
}
