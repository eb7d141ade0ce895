//! The generator's decisions, recorded as a tree so that a failure can be reduced.
//!
//! Zero is always the simplest decision, and a replay gives zero for what its tree lacks. So every
//! tree makes a valid kernel, and the reducer needs to know nothing of C.

use fastrand::Rng;

/// The decisions of one construct, and those of its parts.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tree {
    values: Vec<usize>,
    parts: Vec<Tree>,
}

impl Tree {
    /// Trees that are one step simpler, the boldest steps first.
    pub fn simplifications(&self) -> Vec<Tree> {
        let mut simpler = self.parts.clone();
        for (index, part) in self.parts.iter().enumerate() {
            for replacement in [Tree::default()].into_iter().chain(part.simplifications()) {
                simpler.push(self.clone());
                simpler.last_mut().expect("just pushed").parts[index] = replacement;
            }
        }
        for (index, &value) in self.values.iter().enumerate() {
            let mut lower = vec![0, value / 2, value.saturating_sub(1)];
            lower.dedup();
            for replacement in lower.into_iter().filter(|&lower| lower < value) {
                simpler.push(self.clone());
                simpler.last_mut().expect("just pushed").values[index] = replacement;
            }
        }
        simpler
    }

    /// Falls with every simplification, so that reducing ends.
    pub fn weight(&self) -> usize {
        self.values.iter().sum::<usize>() + self.parts.iter().map(Tree::weight).sum::<usize>()
    }
}

#[derive(Default)]
struct Frame {
    given: Tree,
    made: Tree,
}

/// A source of decisions: random ones, or those of a tree.
pub struct Choices {
    random: Option<Rng>,
    current: Frame,
    outer: Vec<Frame>,
}

impl Choices {
    /// Random decisions.
    pub fn random(seed: u64) -> Self {
        Self { random: Some(Rng::with_seed(seed)), ..Self::replay(Tree::default()) }
    }

    /// The decisions of a tree.
    pub fn replay(given: Tree) -> Self {
        Self { random: None, current: Frame { given, made: Tree::default() }, outer: Vec::new() }
    }

    /// The decisions that were made.
    pub fn into_tree(self) -> Tree {
        self.current.made
    }

    /// Starts a part, which can be simplified without disturbing what follows it.
    pub fn enter(&mut self) {
        let given = self.current.given.parts.get(self.current.made.parts.len());
        let part = Frame { given: given.cloned().unwrap_or_default(), made: Tree::default() };
        self.outer.push(std::mem::replace(&mut self.current, part));
    }

    /// Ends the part that `enter` started.
    pub fn leave(&mut self) {
        let outer = self.outer.pop().expect("a part was entered");
        let part = std::mem::replace(&mut self.current, outer);
        self.current.made.parts.push(part.made);
    }

    fn decide(&mut self, count: usize, draw: impl FnOnce(&mut Rng) -> usize) -> usize {
        let Frame { given, made } = &mut self.current;
        let replayed = given.values.get(made.values.len()).map_or(0, |&value| value.min(count - 1));
        let value = self.random.as_mut().map_or(replayed, draw);
        made.values.push(value);
        value
    }

    /// A number in `0..count`.
    pub fn below(&mut self, count: usize) -> usize {
        self.decide(count, |random| random.usize(..count))
    }

    /// True this often in a hundred.
    pub fn percent(&mut self, chance: usize) -> bool {
        self.weighted(&[(100 - chance, false), (chance, true)])
    }

    /// Any of the options.
    pub fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())].clone()
    }

    /// Any of the options, in proportion to its weight. One of weight zero gives way to the first.
    pub fn weighted<T: Clone>(&mut self, options: &[(usize, T)]) -> T {
        let index = self.decide(options.len(), |random| {
            let mut ticket = random.usize(..options.iter().map(|option| option.0).sum::<usize>());
            let wins = |option: &(usize, T)| {
                ticket.checked_sub(option.0).map(|left| ticket = left).is_none()
            };
            options.iter().position(wins).expect("the ticket is below the total")
        });
        options[if options[index].0 == 0 { 0 } else { index }].1.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decide(mut choices: Choices) -> ([usize; 3], Tree) {
        let first = choices.below(100);
        choices.enter();
        let inner = choices.below(100);
        choices.leave();
        ([first, inner, choices.below(100)], choices.into_tree())
    }

    #[test]
    fn emptying_a_part_leaves_the_other_decisions_alone() {
        let ([first, inner, last], tree) = decide(Choices::random(3));
        assert_ne!(inner, 0);
        assert_eq!(decide(Choices::replay(tree.clone())).0, [first, inner, last]);
        let simpler = tree.simplifications();
        assert!(simpler.iter().all(|simpler| simpler.weight() < tree.weight()));
        assert!(
            simpler.into_iter().any(|tree| decide(Choices::replay(tree)).0 == [first, 0, last])
        );
    }

    #[test]
    fn an_option_of_weight_zero_is_never_taken() {
        let options = [(1, 'a'), (0, 'b'), (1, 'c')];
        assert!((0..50).all(|seed| Choices::random(seed).weighted(&options) != 'b'));
        let tree = Tree { values: vec![1], parts: Vec::new() };
        assert_eq!(Choices::replay(tree).weighted(&options), 'a');
    }
}
