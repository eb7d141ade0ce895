//! Makes a failing kernel small, by simplifying the decisions that generated it.

use std::collections::HashSet;

use anyhow::Result;

use crate::generate::Kernel;

/// The simplest kernel that `fails` found in so many tries, with just one call if one is enough.
pub fn reduce(
    mut best: Kernel,
    tries: usize,
    mut fails: impl FnMut(&Kernel) -> Result<bool>,
) -> Result<Kernel> {
    let size = |kernel: &Kernel| (kernel.definition.len(), kernel.tree.weight());
    let mut tried = HashSet::new();
    // A success does not restart the list, whose first entries have just failed to help.
    let (mut position, mut since_success) = (0, 0);
    let mut simpler = best.tree.simplifications();
    while tried.len() < tries && since_success < simpler.len() {
        let candidate = best.with_tree(simpler[position % simpler.len()].clone());
        let is_new = size(&candidate) < size(&best)
            && tried.insert((candidate.definition.clone(), candidate.calls.clone()));
        if is_new && fails(&candidate)? {
            best = candidate;
            simpler = best.tree.simplifications();
            since_success = 0;
        } else {
            position = (position + 1) % simpler.len();
            since_success += 1;
        }
    }
    for call in &best.calls {
        let candidate = Kernel { calls: vec![call.clone()], ..best.clone() };
        if fails(&candidate)? {
            return Ok(candidate);
        }
    }
    Ok(best)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_kernel_shrinks_to_the_construct_that_fails() {
        let fails = |kernel: &Kernel| kernel.definition.contains("/ 255");
        let long =
            (0..).map(Kernel::new).filter(|kernel| fails(kernel) && kernel.definition.len() > 1500);
        for kernel in long.take(5) {
            let small = reduce(kernel, 300, |kernel| Ok(fails(kernel))).unwrap();
            assert!(fails(&small) && small.definition.len() < 600, "{}", small.definition);
            assert_eq!(small.calls.len(), 1);
        }
    }
}
