//! Types, as far as costs depend on them, in the syntax of LLVM IR.

use std::fmt;

/// A scalar type.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Element {
    /// An integer of this width.
    Int(u32),
    /// `half`.
    Half,
    /// `bfloat`.
    BFloat,
    /// `float`.
    Float,
    /// `double`.
    Double,
    /// A pointer in this address space.
    Pointer(u32),
    /// Any other type.
    Other,
}

const NAMED: [(&str, Element); 6] = [
    ("half", Element::Half),
    ("bfloat", Element::BFloat),
    ("float", Element::Float),
    ("double", Element::Double),
    ("ptr", Element::Pointer(0)),
    ("other", Element::Other),
];

impl Element {
    /// The width, or 0 if the type does not say.
    pub fn bits(self) -> u32 {
        match self {
            Self::Int(bits) => bits,
            Self::Half | Self::BFloat => 16,
            Self::Float => 32,
            Self::Double => 64,
            Self::Pointer(_) | Self::Other => 0,
        }
    }

    /// Whether it is an integer.
    pub fn is_int(self) -> bool {
        matches!(self, Self::Int(_))
    }

    /// Reads what `Display` writes.
    pub fn parse(text: &str) -> Option<Self> {
        let named = NAMED.iter().find(|(name, _)| *name == text).map(|(_, element)| *element);
        let int = || text.strip_prefix('i')?.parse().ok().map(Self::Int);
        let space = || text.strip_prefix("ptr addrspace(")?.strip_suffix(')')?.parse().ok();
        named.or_else(int).or_else(|| space().map(Self::Pointer))
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Int(bits) => write!(f, "i{bits}"),
            Self::Pointer(space @ 1..) => write!(f, "ptr addrspace({space})"),
            _ => f.write_str(NAMED.iter().find(|(_, named)| named == self).ok_or(fmt::Error)?.0),
        }
    }
}

/// A scalar or vector type.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Shape {
    /// The type of a lane.
    pub element: Element,
    /// The number of lanes. A scalar has one, and a fixed vector of one counts as a scalar.
    pub lanes: u32,
    /// Whether `lanes` is multiplied by `vscale`.
    pub scalable: bool,
}

impl Shape {
    /// A fixed vector, or a scalar.
    pub fn new(element: Element, lanes: u32) -> Self {
        Self { element, lanes, scalable: false }
    }

    /// The width of all lanes.
    pub fn bits(self) -> u32 {
        self.element.bits().saturating_mul(self.lanes)
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self { element, lanes, scalable: true } => write!(f, "<vscale x {lanes} x {element}>"),
            Self { element, lanes: 1, .. } => element.fmt(f),
            Self { element, lanes, .. } => write!(f, "<{lanes} x {element}>"),
        }
    }
}
