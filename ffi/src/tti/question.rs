//! One call of a hook.

use super::{Answer, HOOKS, HookInfo, Kind};
use crate::ir::Type;
use crate::{shim, text};

/// The value of one of a hook's keys.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Argument<'a> {
    /// The caller did not say.
    Absent,
    /// A number, or a flag as 0 or 1.
    Number(i64),
    /// An operation, a choice or a symbol.
    Name(&'a str),
    /// A type.
    Type(Type<'a>),
    /// A shuffle mask, or the terms of an LSR cost.
    List(&'a [i32]),
}

/// A hook, its arguments, and what stock says.
pub struct Question<'a> {
    /// The hook.
    pub info: &'static HookInfo,
    /// Whether one of stock's vectorizers or the cost printer is asking.
    pub in_vectorizer: bool,
    /// The stock target's answer.
    pub stock: Answer,
    /// Stock's answer, moved by our changes to the hooks that this one is built on.
    pub inherited: Answer,
    words: &'a [shim::RvttiWord],
}

impl<'a> Question<'a> {
    pub(super) fn new(raw: &'a shim::RvttiQuestion) -> Self {
        let answer = |raw: shim::RvttiAnswer| raw.present.then_some(raw.number);
        Self {
            info: &HOOKS[raw.hook as usize],
            in_vectorizer: raw.in_vectorizer,
            stock: answer(raw.stock),
            inherited: answer(raw.inherited),
            // SAFETY: the shim lends the words with the question.
            words: unsafe { text::slice(raw.words, raw.word_count) },
        }
    }

    /// The argument of this name; absent if the hook has none.
    pub fn argument(&self, key: &str) -> Argument<'a> {
        let Some(index) = self.info.key(key) else { return Argument::Absent };
        let shim::RvttiWord { tag, number, data } = self.words[index];
        let length = number as usize;
        match (tag, self.info.keys[index].1) {
            (shim::RvttiNumber, Kind::Choice(names)) => {
                names.get(length).map_or(Argument::Absent, |name| Argument::Name(name))
            }
            (shim::RvttiNumber, _) => Argument::Number(number),
            // SAFETY: the tag says what `data` points to, and it is lent with the question.
            (shim::RvttiName, _) => Argument::Name(unsafe { text::borrow(data.cast(), length) }),
            // SAFETY: as for a name.
            (shim::RvttiList, _) => Argument::List(unsafe { text::slice(data.cast(), length) }),
            (shim::RvttiType, _) => Argument::Type(Type::new(data.cast_mut().cast())),
            _ => Argument::Absent,
        }
    }
}
