//! The geometry of the distances between the rows of two blocks.

use crate::graph::{Linear, Node};
use itertools::Itertools;

/// Hazards whose distances differ only by multiples of strides.
pub struct Group {
    /// What the distances have in common.
    pub key: Linear,
    /// What they change by from run to run.
    pub step: Linear,
    /// The multiples of strides in each, and its window.
    pub points: Vec<(Linear, (i64, i64))>,
}

fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a.wrapping_abs() } else { gcd(b, a.wrapping_rem(b)) }
}

/// The shortest form with a positive first term of which `form` is a multiple, and the factor.
pub fn direction(form: &Linear) -> (Linear, i64) {
    let sign = form.terms.first().map_or(0, |term| term.1.signum());
    let factor = form.terms.iter().map(|term| term.1).fold(0, gcd).wrapping_mul(sign);
    (
        Linear {
            terms: form.terms.iter().map(|&(atom, coef)| (atom, coef / factor)).collect(),
            constant: 0,
        },
        factor,
    )
}

impl Group {
    /// The strides in its distances and in their step.
    pub fn atoms(&self) -> impl Iterator<Item = Node> {
        let forms = self.points.iter().map(|point| &point.0).chain([&self.step]);
        forms.flat_map(|form| &form.terms).map(|term| term.0)
    }

    pub fn window(&self) -> (i64, i64) {
        self.points
            .iter()
            .fold((i64::MAX, i64::MIN), |all, (_, one)| (all.0.min(one.0), all.1.max(one.1)))
    }

    /// A corner and edges, each a step and a count, that span all points: one edge if they lie on a
    /// line, else one for each stride.
    pub fn hull(&self) -> (Linear, Vec<(Linear, i64)>) {
        let origin = &self.points[0].0;
        let moves = self.points.iter().map(|point| point.0.clone().plus(origin, -1)).collect_vec();
        let along = moves.iter().map(direction).collect_vec();
        let lines = along.iter().filter(|line| line.1 != 0).map(|line| &line.0);
        let axes: Vec<(Linear, Vec<i64>)> = match { lines }.all_equal_value() {
            Ok(line) => vec![(line.clone(), along.iter().map(|line| line.1).collect())],
            Err(_) => {
                let atoms = moves.iter().flat_map(|form| &form.terms).map(|term| term.0).unique();
                atoms
                    .map(|atom| {
                        (Linear::of(atom), moves.iter().map(|form| form.coef(atom)).collect())
                    })
                    .collect()
            }
        };
        let mut corner = origin.clone();
        let edges = axes.into_iter().map(|(step, counts)| {
            let (least, most) = counts.into_iter().minmax().into_option().unwrap_or_default();
            corner = std::mem::take(&mut corner).plus(&step, least);
            (step, most.wrapping_sub(least))
        });
        let edges = edges.collect();
        (corner, edges)
    }

    /// Each stride with the unit that all its coefficients are multiples of.
    pub fn strides(&self) -> Option<Vec<(Node, i64)>> {
        let terms = self
            .points
            .iter()
            .map(|point| &point.0)
            .chain([&self.step])
            .flat_map(|form| &form.terms);
        let units = terms.copied().into_grouping_map().reduce(|unit, _, coef| gcd(unit, coef));
        let units = units.into_iter().map(|(atom, unit)| (atom, unit.wrapping_abs())).sorted();
        (self.step.constant == 0).then(|| units.collect())
    }
}
