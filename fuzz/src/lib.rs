//! Looks for miscompiles and crashes in the plugin. `docs/testing.md` is the manual.

mod batches;
pub mod builds;
pub mod campaign;
mod choices;
pub mod csmith;
pub mod generate;
pub mod kernels;
pub mod modules;
pub mod options;
mod reduce;
pub mod scale;
pub mod tally;
pub mod target;
pub mod trial;
