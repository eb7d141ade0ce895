//! C's arithmetic types, and expressions with an estimate of their size.

use std::fmt;

/// Twin of the `kind` of `struct pointer`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Signed,
    Unsigned,
    Float,
}

/// A type that `kernel.h` names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Type {
    pub kind: Kind,
    pub bits: u32,
}

pub const I8: Type = Type { kind: Kind::Signed, bits: 8 };
pub const I16: Type = Type { kind: Kind::Signed, bits: 16 };
pub const I32: Type = Type { kind: Kind::Signed, bits: 32 };
pub const I64: Type = Type { kind: Kind::Signed, bits: 64 };
pub const U8: Type = I8.unsigned();
pub const U16: Type = I16.unsigned();
pub const U32: Type = I32.unsigned();
pub const U64: Type = I64.unsigned();
pub const F32: Type = Type { kind: Kind::Float, bits: 32 };
pub const F64: Type = Type { kind: Kind::Float, bits: 64 };

/// Integer types, weighted as in pixel code.
pub const INTEGERS: [(usize, Type); 8] =
    [(12, U8), (8, I16), (5, I32), (4, U16), (3, I8), (3, U32), (1, I64), (1, U64)];
pub const FLOATS: [(usize, Type); 2] = [(3, F32), (1, F64)];

impl Type {
    pub const fn unsigned(self) -> Self {
        Self { kind: Kind::Unsigned, ..self }
    }

    pub fn is_float(self) -> bool {
        self.kind == Kind::Float
    }

    pub fn size(self) -> i64 {
        i64::from(self.bits / 8)
    }

    /// The lowest and highest values of an integer type.
    pub fn range(self) -> (i128, i128) {
        let lowest = if self.kind == Kind::Signed { -(1 << (self.bits - 1)) } else { 0 };
        (lowest, lowest + (1 << self.bits) - 1)
    }

    /// The type in which C computes with operands of these two.
    pub fn common(self, other: Self) -> Self {
        let rank = |ty: &Self| (ty.is_float(), ty.bits, ty.kind);
        [self, other, I32].into_iter().max_by_key(rank).expect("there are three")
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", ["i", "u", "f"][self.kind as usize], self.bits)
    }
}

/// C text that binds as tightly as a cast.
#[derive(Clone)]
pub struct Expr {
    pub text: String,
    pub ty: Type,
    /// About how many bits its values have. It only makes signed overflow rare; the reference
    /// build finds the calls that still have one.
    pub bits: u32,
}

impl Expr {
    pub fn new(text: impl fmt::Display, ty: Type, bits: u32) -> Self {
        Self { text: text.to_string(), ty, bits: bits.min(ty.bits) }
    }

    pub fn constant(value: i64) -> Self {
        let text = if value < 0 { format!("({value})") } else { value.to_string() };
        let ty = if i32::try_from(value.abs()).is_ok() { I32 } else { I64 };
        Self::new(text, ty, 64 - value.unsigned_abs().leading_zeros())
    }

    pub fn cast(&self, ty: Type) -> Self {
        // A negative value fills a wider unsigned type.
        let bits =
            if self.ty.kind == Kind::Signed && ty.kind == Kind::Unsigned { 64 } else { self.bits };
        if ty == self.ty { self.clone() } else { Self::new(format!("({ty}){self}"), ty, bits) }
    }

    /// No wider than a register: 32-bit Arm divides and converts 64 bits in a library that the
    /// runtime lacks.
    pub fn in_register(&self) -> Self {
        let name = match self.ty {
            I64 => "(long)",
            U64 => "(usize)",
            _ => "",
        };
        Self::new(format!("{name}{self}"), self.ty, self.bits)
    }
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}
