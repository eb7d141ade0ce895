//! The core of the split vectorizer, with no LLVM in it.
//!
//! The flow is one way. A [`Region`] records scalar code and builds a graph of exact integers from
//! it. `simplify` turns that into idioms, `pack` groups its nodes into lanes, `lower` makes a
//! vector [`Program`] of them, `guard` derives the run-time test that the new memory order needs,
//! and `check` runs both programs side by side. [`plan`] searches over the choices on the way.
#![forbid(unsafe_code)]

/// Declares a small integer id for one table.
macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
        pub struct $name(u32);

        impl $name {
            /// The id of an entry of the table.
            pub fn at(index: usize) -> Self {
                Self(index as u32)
            }

            /// The position in the table.
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

mod check;
mod graph;
mod guard;
mod lower;
mod pack;
mod program;
mod range;
mod region;
mod search;
mod simplify;
pub mod target;
#[cfg(test)]
mod tests;
mod types;

pub use guard::{Formula, Guard, Test};
pub use program::{Across, Inst, IntTest, LaneOp, Op, Program, Val};
pub use range::Range;
pub use region::{Access, Hints, Region};
pub use search::{Accumulator, Carried, Declined, Plan, Role, Setting, bold_plan, plan};
pub use types::{Elem, Ty};
