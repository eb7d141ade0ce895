//! What an instruction set offers, and what its operations cost.

mod price;
mod shuffles;

use crate::Elem;
pub use price::{Cost, Operand, Query, Target};

/// The kind of instruction set.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[allow(missing_docs, reason = "named after the architectures")]
pub enum Family {
    X86,
    AArch64,
    Other,
}

/// The operations that a CPU has beyond those that every vector unit has.
#[derive(Clone, Debug)]
pub struct Isa {
    /// The kind of instruction set.
    pub family: Family,
    /// The size of a vector register.
    pub register_bytes: usize,
    /// How many there are.
    pub registers: usize,
    /// The size of the blocks that cheap shuffles stay within.
    pub block_bytes: usize,
    /// The fewest conditional accesses of 1, 2, 4 and 8 bytes that are done as one, under a mask.
    pub least_masked: [usize; 4],
    /// The narrowest lane that can be multiplied.
    pub(crate) narrowest_product: u32,
    /// Whether lanes can be narrowed with saturation.
    pub(crate) saturates: bool,
    /// `Narrow` from 32 bits to unsigned 16, blends and inserts of any lane.
    pub(crate) blends: bool,
    /// Any shuffle of the bytes of a block.
    pub shuffles_bytes: bool,
    /// The narrowest lane, in bytes, that one instruction can take from anywhere in two registers.
    pub(crate) permutes_from: usize,
    /// `MulAddWords` and `SumDistances`.
    pub(crate) adds_word_products: bool,
    /// `MulAddBytes` and `MulSign`.
    pub(crate) adds_byte_products: bool,
    /// `MulRound`.
    pub(crate) rounds_products: bool,
    /// `DotBytes`.
    pub(crate) dots_bytes: bool,
    /// Loads that repeat a value in every lane.
    pub(crate) broadcasts: bool,
}

impl Isa {
    /// Describes a CPU from the size and number of its registers and LLVM's names of its features.
    pub fn new(
        family: Family,
        register_bytes: usize,
        registers: usize,
        has: impl Fn(&str) -> bool,
    ) -> Self {
        let x86 = |feature| family == Family::X86 && has(feature);
        let is_x86 = family == Family::X86;
        // Wider registers need the integer instructions of their generation.
        let widest = match family {
            Family::X86 if x86("avx512bw") => 64,
            Family::X86 if x86("avx2") => 32,
            Family::X86 | Family::AArch64 => 16,
            Family::Other => 64,
        };
        let register_bytes = register_bytes.min(widest);
        Self {
            family,
            register_bytes,
            registers,
            block_bytes: if is_x86 { 16 } else { register_bytes },
            least_masked: [2; 4],
            narrowest_product: if is_x86 { 16 } else { 8 },
            saturates: family != Family::Other,
            blends: !is_x86 || x86("sse4.1"),
            shuffles_bytes: !is_x86 || x86("ssse3"),
            permutes_from: match (x86("avx512vbmi"), x86("avx512bw") && x86("avx512vl")) {
                (true, _) => 1,
                (_, true) => 2,
                _ => usize::MAX,
            },
            adds_word_products: x86("sse2"),
            adds_byte_products: x86("ssse3"),
            rounds_products: x86("ssse3"),
            dots_bytes: family == Family::AArch64 && has("dotprod"),
            broadcasts: !is_x86 || x86("avx"),
        }
    }

    /// Whether a run of so many conditional accesses is done under a mask.
    pub fn masks(&self, elem: Elem, count: usize) -> bool {
        !elem.is_pointer() && count >= self.least_masked[elem.bytes().ilog2() as usize]
    }
}
