//! The ways to pack that the search tries, and what one attempt finds out about the others.

/// What to do with requests whose lanes do not all compute the same.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Regroup {
    /// Keep the lanes where they are, and pay for signs and idle operands.
    Keep,
    /// Split by operation, lanes of equal shape together, in memory order.
    ByShape,
    /// Split by operation, taking the same column of every row in turn.
    ByColumn,
    /// Split by the instruction of the source, as if each unrolled loop were vectorized.
    BySite,
    /// Keep the lanes where they are, even those that repeat.
    Repeat,
}

/// How many lanes that compute one thing stay together when a mixed request is split.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Grain {
    /// A whole register.
    Register,
    /// The four of a small transform, which may share a register with others.
    Four,
    /// Four, in a register of their own.
    FourApart,
}

/// How one attempt packs.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Policy {
    pub regroup: Regroup,
    /// Whether stores are packed by column and not by row.
    pub by_column: bool,
    /// Whether lanes are computed in the order of their loads, and shuffled afterwards.
    pub in_memory_order: bool,
    /// Whether independent scalars that compute the same become a vector.
    pub pools_scalars: bool,
    /// Whether nothing at all becomes a vector.
    pub all_scalar: bool,
    pub grain: Grain,
    /// The size of a register.
    pub register_bytes: usize,
    /// Wide lanes are spread over registers as unpacking this many narrow ones leaves them.
    pub unpacked_from: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Choices {
    pub policy: Policy,
    /// Whether other policies would have made a difference.
    pub has_columns: bool,
    pub has_pools: bool,
    pub has_pooled_sites: bool,
    pub has_mixed: bool,
    pub has_repeats: bool,
    pub has_sites: bool,
    pub has_permuted: bool,
    /// The widths of the lanes of vector packs and stores.
    pub lane_widths: Vec<u32>,
}

impl Choices {
    pub fn new(policy: Policy) -> Self {
        Self {
            policy,
            has_columns: false,
            has_pools: false,
            has_pooled_sites: false,
            has_mixed: false,
            has_repeats: false,
            has_sites: false,
            has_permuted: false,
            lane_widths: Vec::new(),
        }
    }
}
