//! The types of values in programs.

/// The type of one lane.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
#[allow(missing_docs, reason = "integers, floats and pointers, by width")]
pub enum Elem {
    I1,
    I8,
    I16,
    I32,
    I64,
    F32,
    F64,
    P32,
    P64,
}

impl Elem {
    /// The integer type of this width, if there is one.
    pub fn try_int(bits: u32) -> Option<Self> {
        [Self::I1, Self::I8, Self::I16, Self::I32, Self::I64].into_iter().find(|e| e.bits() == bits)
    }

    pub(crate) fn int(bits: u32) -> Self {
        Self::try_int(bits).expect("a lane width")
    }

    /// The width in bits.
    pub fn bits(self) -> u32 {
        match self {
            Self::I1 => 1,
            Self::I8 => 8,
            Self::I16 => 16,
            Self::I32 | Self::F32 | Self::P32 => 32,
            Self::I64 | Self::F64 | Self::P64 => 64,
        }
    }

    /// The size in memory.
    pub fn bytes(self) -> usize {
        self.bits().div_ceil(8) as usize
    }

    /// Whether this is a floating-point type.
    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// Whether this is a pointer type.
    pub fn is_pointer(self) -> bool {
        matches!(self, Self::P32 | Self::P64)
    }

    /// The integer type of the same width.
    pub fn as_int(self) -> Self {
        Self::int(self.bits())
    }

    /// A vector of this type; one lane is a scalar.
    pub fn times(self, lanes: usize) -> Ty {
        Ty { elem: self, lanes }
    }

    /// The low bits of `value` that a lane holds.
    pub fn truncate(self, value: i128) -> u64 {
        value as u64 & (u64::MAX >> (64 - self.bits()))
    }
}

/// A scalar or vector type.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Ty {
    /// The type of each lane.
    pub elem: Elem,
    /// One for a scalar.
    pub lanes: usize,
}

impl Ty {
    /// The size in memory.
    pub fn bytes(self) -> usize {
        self.elem.bytes() * self.lanes
    }

    /// Whether there is more than one lane.
    pub fn is_vector(self) -> bool {
        self.lanes > 1
    }
}
