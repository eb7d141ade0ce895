//! The operations to compile and time.

use anyhow::{Result, ensure};
use rvtti_model::catalog::{self, Syntax};
use rvtti_model::{InstructionSet, Operand, Operation, shuffle};

/// An operation with everything that its name leaves open filled in.
#[derive(Clone)]
pub struct Case {
    pub operation: Operation<'static>,
    pub syntax: Syntax,
    /// From 0 to 99; picks the value of a constant operand. The catalog's is 0.
    pub variant: u32,
    pub mask: Vec<i32>,
}

/// Which cases to run.
#[derive(clap::Args)]
pub struct Selection {
    /// Take only the operations with one of these in their name, such as 'shl <8 x i32>'
    #[arg(value_name = "FILTER")]
    filters: Vec<String>,
}

impl Selection {
    pub fn apply(&self, mut cases: Vec<Case>) -> Result<Vec<Case>> {
        cases.retain(|case| {
            let name = case.operation.to_string();
            self.filters.is_empty()
                || self.filters.iter().any(|part| name.contains(&part.to_lowercase()))
        });
        ensure!(
            !cases.is_empty(),
            "no operation has `{}` in its name",
            self.filters.join("` or `")
        );
        Ok(cases)
    }
}

/// The operations that the model has prices for.
pub fn listed(set: &InstructionSet) -> Vec<Case> {
    let case = |(operation, syntax): (Operation<'static>, Syntax)| {
        let mask = shuffle::example(operation.name, operation.shape).unwrap_or_default();
        Case { operation, syntax, variant: 0, mask }
    };
    catalog::operations(set).into_iter().map(case).collect()
}

/// Vector operations that are not in the catalog, and so that no calibration has timed: other
/// constants, other masks, and vectors of several registers or with lanes missing.
pub fn held_out(set: &InstructionSet, count: usize, seed: u64) -> Vec<Case> {
    let mut random = fastrand::Rng::with_seed(seed);
    let (listed, mut cases) = (listed(set), Vec::new());
    while cases.len() < count {
        let mut case = listed[random.usize(..listed.len())].clone();
        let Operation { shape, operand, .. } = case.operation;
        // Shuffles are few in the catalog, and many in programs.
        if case.syntax == Syntax::Shuffle {
            let general = random.choice(shuffle::GENERAL).filter(|_| random.bool());
            case.operation.name = general.unwrap_or(case.operation.name);
            let masks =
                (0..3).filter_map(|_| shuffle::sample(case.operation.name, shape, random.u64(..)));
            cases.extend(
                masks.filter(|mask| *mask != case.mask).map(|mask| Case { mask, ..case.clone() }),
            );
            continue;
        }
        if shape.lanes == 1 || case.syntax == Syntax::Lane {
            continue;
        } else if !matches!(operand, Operand::Variable | Operand::Uniform) {
            case.variant = random.u32(1..100);
        } else if case.operation.widest_bits() == set.widest(case.operation) {
            case.operation = case.operation.with_lanes(shape.lanes * 2);
        } else if shape.lanes >= 4 && case.syntax != Syntax::Reduction {
            case.operation = case.operation.with_lanes(shape.lanes / 4 * 3);
        } else {
            continue;
        }
        cases.push(case);
    }
    cases.truncate(count);
    cases.sort_by_cached_key(|case| case.operation.to_string());
    cases
}
