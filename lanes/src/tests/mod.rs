//! Tests of the whole flow, on regions that are written in postfix or drawn at random.

mod division;
mod graph;
mod kernel;
mod plans;
mod planted;
mod postfix;
mod proofs;
mod smt;

use fastrand::Rng;

/// The seeds of a property test. `RVTTI_TEST_SCALE` multiplies their number, for a longer run.
fn seeds(count: u64) -> impl Iterator<Item = Rng> {
    let scale = std::env::var("RVTTI_TEST_SCALE")
        .map_or(1, |scale| scale.parse().expect("RVTTI_TEST_SCALE is a whole number"));
    (0..count * scale).map(Rng::with_seed)
}

fn pick<T: Copy>(rng: &mut Rng, options: &[T]) -> T {
    options[rng.usize(..options.len())]
}
