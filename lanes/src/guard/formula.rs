//! Conditions joined by "and" and "or", each computed only if it is needed.

use crate::Program;
use itertools::Itertools;

/// A formula over conditions of type `T`.
#[derive(Clone, Debug, PartialEq)]
pub enum Formula<T> {
    /// One condition.
    Is(T),
    /// Holds if all parts do; true if there are none.
    All(Vec<Self>),
    /// Holds if any part does; the likeliest comes first.
    Any(Vec<Self>),
}

/// A formula over the outputs of a program, by number.
#[derive(Clone, Debug)]
pub struct Test {
    /// Computes the conditions. It has no side effects.
    pub program: Program,
    /// How they combine.
    pub formula: Formula<usize>,
}

impl<T: Copy + PartialEq> Formula<T> {
    pub(crate) const TRUE: Self = Self::All(Vec::new());
    pub(crate) const FALSE: Self = Self::Any(Vec::new());

    pub(crate) fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        let parts = parts.into_iter().flat_map(|part| match part {
            Self::All(inner) => inner,
            _ => vec![part],
        });
        Self::joined(parts, Self::FALSE, Self::All)
    }

    pub(crate) fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        let parts = parts.into_iter().flat_map(|part| match part {
            Self::Any(inner) => inner,
            _ => vec![part],
        });
        Self::joined(parts, Self::TRUE, Self::Any)
    }

    fn joined(
        parts: impl Iterator<Item = Self>,
        decisive: Self,
        join: fn(Vec<Self>) -> Self,
    ) -> Self {
        let mut distinct = Vec::new();
        for part in parts {
            if part == decisive {
                return decisive;
            }
            if !distinct.contains(&part) {
                distinct.push(part);
            }
        }
        if distinct.len() == 1 { distinct.remove(0) } else { join(distinct) }
    }

    /// The conditions that are computed when the likeliest way holds, or else all of them.
    pub(crate) fn conditions(&self, likeliest: bool) -> Vec<T> {
        let parts = match self {
            Self::Is(condition) => return vec![*condition],
            Self::Any(parts) if likeliest => &parts[..parts.len().min(1)],
            Self::All(parts) | Self::Any(parts) => parts,
        };
        parts.iter().flat_map(|part| part.conditions(likeliest)).collect()
    }

    pub(crate) fn map<U>(&self, convert: &impl Fn(T) -> U) -> Formula<U> {
        let each = |parts: &[Self]| parts.iter().map(|part| part.map(convert)).collect_vec();
        match self {
            Self::Is(condition) => Formula::Is(convert(*condition)),
            Self::All(parts) => Formula::All(each(parts)),
            Self::Any(parts) => Formula::Any(each(parts)),
        }
    }

    pub(crate) fn holds(&self, is_true: &impl Fn(T) -> bool) -> bool {
        match self {
            Self::Is(condition) => is_true(*condition),
            Self::All(parts) => parts.iter().all(|part| part.holds(is_true)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(is_true)),
        }
    }
}
