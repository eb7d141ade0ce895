//! The packer's open questions, and the answers that one attempt gives.

/// What to do with requests whose lanes do not all compute the same.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Regroup {
    /// Keep the lanes where they are, and pay for signs and idle operands.
    Keep,
    /// Split by operation, lanes of equal shape together, in memory order.
    ByShape,
    /// Split by operation, taking the same column of every row in turn.
    ByColumn,
    /// Split by operation, in the order asked for.
    InOrder,
    /// Split by the instruction of the source, as if each unrolled loop were vectorized.
    BySite,
    /// Keep the lanes where they are, even those that repeat.
    Repeat,
}

impl Regroup {
    pub const ALL: [Self; 6] =
        [Self::Keep, Self::ByShape, Self::ByColumn, Self::InOrder, Self::BySite, Self::Repeat];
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

/// The answers to questions that an attempt does not answer one by one.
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
    /// The answers to the first questions.
    pub given: Vec<usize>,
    /// For each question asked, the answer and the number of options.
    pub asked: Vec<(usize, usize)>,
    /// Whether other policies would have made a difference.
    pub has_columns: bool,
    pub has_pools: bool,
    pub has_mixed: bool,
    pub has_sites: bool,
    pub has_permuted: bool,
    /// The widths of the lanes of vector packs and stores.
    pub lane_widths: Vec<u32>,
}

impl Choices {
    pub fn new(policy: Policy, given: Vec<usize>) -> Self {
        Self {
            policy,
            given,
            asked: Vec::new(),
            has_columns: false,
            has_pools: false,
            has_mixed: false,
            has_sites: false,
            has_permuted: false,
            lane_widths: Vec::new(),
        }
    }

    pub fn choose<T: Copy + PartialEq>(&mut self, options: &[T], default: T) -> T {
        let given =
            self.given.get(self.asked.len()).copied().filter(|&answer| answer < options.len());
        let answer = given.or(options.iter().position(|&option| option == default)).unwrap_or(0);
        self.asked.push((answer, options.len()));
        options[answer]
    }
}
