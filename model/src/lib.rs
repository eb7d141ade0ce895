//! The part of the cost model that needs no LLVM, shared by the plugin and the `rvtti` command.
//!
//! The [`catalog`] lists operations on types that fit a register. Each has a price, from a
//! measurement or from its machine opcodes in an [`InstructionSet`]'s table. A [`Pricer`] reduces
//! any other type, and any shuffle mask, to those.

pub mod catalog;
mod instruction_set;
mod measured;
mod operation;
mod pricer;
mod shape;
pub mod shuffle;
mod sorted_text;

pub use instruction_set::{INSTRUCTION_SETS, InstructionSet};
pub use measured::{MEASURED, Measured};
pub use operation::{Operand, Operation};
pub use pricer::Pricer;
pub use shape::{Element, Shape};

/// What one of LLVM's throughput cost units stands for: the cheapest vector operation on a wide
/// core, which is also what stock charges 1 for. So costs that we leave alone need no scaling.
pub const CYCLES_PER_UNIT: f64 = 0.25;
