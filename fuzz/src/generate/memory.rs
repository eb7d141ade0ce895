//! The buffers `d`, `a` and `b`, and the ways to address them.

use super::Generator;
use super::nest::Trips;
use super::types::{Expr, FLOATS, INTEGERS, Type, U8};
use crate::choices::Choices;

/// The pointer arguments; `d` takes most of the stores.
pub const NAMES: [&str; 3] = ["d", "a", "b"];
/// The arguments that can hold their strides.
pub const STRIDES: [&str; 3] = ["ds", "as", "bs"];

/// The distance between rows, in items.
#[derive(Clone, Copy)]
pub enum Pitch {
    Constant(usize),
    /// An index into `STRIDES`.
    Argument(usize),
}

/// A pointer argument to items of one or more members.
#[derive(Clone, Copy)]
pub struct Buffer {
    pub ty: Type,
    /// How many bits most of its data has.
    pub bits: u32,
    pub members: usize,
    pub pitch: Pitch,
}

impl Buffer {
    /// The three buffers of a kernel whose rows have `width` items.
    pub fn choose(choices: &mut Choices, width: usize, members: usize) -> [Self; 3] {
        // The chance in a hundred that a buffer holds floats.
        let floats = choices.weighted(&[(15, 0), (4, 100), (1, 50)]);
        let mut previous = None;
        [0, 1, 2].map(|index| {
            let types: &[_] =
                if floats == 100 || choices.percent(floats) { &FLOATS } else { &INTEGERS };
            let fresh = choices.weighted(types);
            let ty = if choices.percent(40) { fresh } else { previous.unwrap_or(fresh) };
            previous = Some(ty);
            let bits = if ty.bits < 32 { ty.bits } else { choices.pick(&[10, 15, 20, ty.bits]) };
            let pitch = choices.weighted(&[
                (5, Pitch::Constant(width)),
                (1, Pitch::Constant(width + 1)),
                (2, Pitch::Constant(32)),
                (8, Pitch::Argument(index)),
                (2, Pitch::Argument(0)),
            ]);
            Self { ty, bits, members: if choices.percent(15) { 1 } else { members }, pitch }
        })
    }

    /// Whether strict aliasing lets the two share memory, and no NaN's bits become an integer.
    pub fn may_alias(self, other: Self) -> bool {
        let plain = [self, other].iter().all(|buffer| buffer.members == 1 && !buffer.ty.is_float());
        let compatible = self.ty.bits == other.ty.bits || self.ty == U8 || other.ty == U8;
        self.ty == other.ty || plain && compatible
    }

    /// The pitch as C.
    pub fn pitch_text(&self) -> String {
        match self.pitch {
            Pitch::Constant(items) => items.to_string(),
            Pitch::Argument(index) => STRIDES[index].to_owned(),
        }
    }
}

/// A local array of the nest's size, filled by an earlier nest.
#[derive(Clone)]
pub struct Block {
    /// The array's name, with the type and size of its elements.
    pub array: Expr,
    pub rows: usize,
    pub columns: usize,
}

impl Generator {
    /// An item of a buffer as an lvalue: a struct if the buffer has members.
    pub fn item(&self, buffer: usize, row: &str, column: &str) -> String {
        // A pointer that advances with a loop stands for that loop's counter.
        let mut row = row.to_owned();
        if self.style.advances_rows || self.shape.rows == Trips::Constant(1) {
            row = row.replace('y', "0");
        }
        let column = if self.walks() { column.replace('x', "0") } else { column.to_owned() };
        let (name, pitch) = (NAMES[buffer], self.buffers[buffer].pitch_text());
        match row.as_str() {
            "0" => format!("{name}[{column}]"),
            "y" => format!("{name}[y * {pitch} + {column}]"),
            _ => format!("{name}[({row}) * {pitch} + {column}]"),
        }
    }

    /// One member of an item, as an lvalue.
    pub fn element(&self, buffer: usize, row: &str, column: &str, member: &str) -> Expr {
        let Buffer { ty, bits, members, .. } = self.buffers[buffer];
        let member = if members > 1 { format!(".v[{member}]") } else { String::new() };
        Expr::new(self.item(buffer, row, column) + &member, ty, bits)
    }

    /// The lane's own element of a buffer, or one near it.
    pub fn load(&mut self, buffer: usize) -> Expr {
        self.near_lane(buffer, 3)
    }

    /// Where the lane stores.
    pub fn destination(&mut self) -> Expr {
        let buffer = self.choices.weighted(&[(12, 0), (1, 1), (1, 2)]);
        self.near_lane(buffer, 1)
    }

    fn near_lane(&mut self, buffer: usize, variety: usize) -> Expr {
        let odd = usize::from(self.style.odd);
        let fixed = usize::from(self.shape.columns != Trips::RunTime);
        let signed = usize::from(self.style.counter_is_signed());
        let stencil = 30 * usize::from(self.walks());
        let mirrored = format!("{} - x", self.shape.width() - 1);
        let looked_up = format!("({} & 15)", self.element(1, "y", "x", "0"));
        let (row, column) = self.choices.weighted(&[
            (120 / variety, ("y", "x")),
            (5 + stencil, ("y", "x + 1")),
            (2 * signed, ("y", "x - 1")),
            (2, ("y", "x + 4")),
            (3 + stencil, ("y + 1", "x")),
            (signed, ("y - 1", "x")),
            (2, ("y", "2 * x")),
            (2, ("y", "2 * x + 1")),
            (4 * fixed, ("x", "y")),
            (2 * fixed, ("y", &mirrored)),
            (fixed, ("y", "(x ^ 1)")),
            (variety - 1, ("0", "x")),
            (variety - 1, ("y", "0")),
            (variety - 1, ("0", "0")),
            (2 * odd * usize::from(!self.buffers[1].ty.is_float()), ("0", &looked_up)),
            (2 * odd, ("y", "x / 2")),
            (2 * odd, ("y", "3 * x")),
            (2 * odd * fixed, ("y", "(5 * x & 7)")),
            (2 * odd * signed, ("y", "-x")),
            (2 * odd * signed, ("y", "x + (c & 7)")),
        ]);
        let members = self.shape.members;
        let (next, last) = (format!("(m + 1) % {members}"), format!("{} - m", members - 1));
        let member = self.choices.weighted(&[
            (18 / variety, "m"),
            (1, &next),
            (1, &last),
            (1, "0"),
            (1, "1"),
        ]);
        self.element(buffer, row, column, member)
    }

    /// An element of the local array.
    pub fn block_element(&mut self) -> Expr {
        let Block { array, rows, columns } = self.block.clone().expect("there is a block");
        let index = self.choices.weighted(&[
            (8, "[y][x]".to_owned()),
            (4 * usize::from(rows == columns), "[x][y]".to_owned()),
            (1, format!("[y][{} - x]", columns - 1)),
            (1, format!("[(y + 1) % {rows}][x]")),
        ]);
        Expr::new(format!("{array}{index}"), array.ty, array.bits)
    }
}
