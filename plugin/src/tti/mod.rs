//! The replacement TTI. A hook's answer is the first of: a profile's rule, a hook written in
//! Rust, and the stock target's answer moved by our changes to the hooks that it is built on.

mod cycles;
mod facts;
mod hooks;
mod machine;
mod model;
mod padding;
mod profile;
#[cfg(test)]
mod reference;
mod target;
mod trace;

pub use cycles::{Priced, cycles};
pub(crate) use padding::memcpy_padding;
pub(crate) use profile::Profile;
pub use rvtti_model::{CYCLES_PER_UNIT, Operand};
pub(crate) use target::Target;
pub(crate) use trace::Trace;
