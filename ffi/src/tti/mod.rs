//! The replacement TTI: the table of LLVM's hooks, and the questions that they put to Rust.

mod question;
mod types;

pub use question::{Argument, Question};

use crate::ir::Function;
use crate::pass::contain;
use crate::{shim, text};
use llvm_sys::prelude::LLVMValueRef;
use std::ffi::c_void;

include!(concat!(env!("OUT_DIR"), "/hooks.rs"));

/// The fields of LLVM's `LSRCost`, as `isLSRCostLess` lists them.
pub const LSR_TERMS: [&str; 8] = [
    "insns",
    "num-regs",
    "add-rec-cost",
    "num-iv-muls",
    "num-base-adds",
    "imm-cost",
    "setup-cost",
    "scale-cost",
];

/// What an argument or a result is.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Kind {
    /// True or false.
    Flag,
    /// A flag whose `true` comes with more results, which only the stock target can give.
    OffOnly,
    /// A whole number.
    Number,
    /// A whole number, or none.
    Optional,
    /// A whole number from the first to the second. A probability is in percent.
    Bounded(i64, i64),
    /// A cost, which may be invalid.
    Cost,
    /// An index into these names.
    Choice(&'static [&'static str]),
    /// The name of an opcode, or of an intrinsic without `llvm.`.
    Operation,
    /// An IR type.
    Type,
    /// A symbol's name.
    Text,
    /// Whole numbers.
    List,
}

/// One row of the hook table.
pub struct HookInfo {
    /// The hook.
    pub hook: Hook,
    /// LLVM's name for it.
    pub name: &'static str,
    /// What it returns.
    pub result: Kind,
    /// Whether changes to other hooks show through it.
    pub has_parts: bool,
    /// Its arguments.
    pub keys: &'static [(&'static str, Kind)],
}

impl Hook {
    /// The hook's row of the table.
    pub fn info(self) -> &'static HookInfo {
        &HOOKS[self as usize]
    }
}

impl HookInfo {
    /// The position of an argument.
    pub fn key(&self, name: &str) -> Option<usize> {
        self.keys.iter().position(|(key, _)| *key == name)
    }
}

/// A hook's result as a number; none is an invalid cost or an empty optional.
pub type Answer = Option<i64>;

/// When a hook is put to Rust. Twin of `RvttiInterest`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
#[repr(u8)]
pub enum Interest {
    /// The hook only forwards.
    Never = shim::RvttiNever as u8,
    /// Inside stock's vectorizers and the cost printer.
    InVectorizers = shim::RvttiInVectorizers as u8,
    /// In every pass.
    Always = shim::RvttiAlways as u8,
}

/// An [`Interest`] for each of [`HOOKS`].
pub type Interests = [Interest; HOOKS.len()];

/// Answers the hooks for functions of one target.
pub trait Answerer: Sync + 'static {
    /// Who answers for `function`, and which hooks.
    fn of(function: Function, in_back_end: bool) -> (&'static Self, &'static Interests);
    /// The answer that LLVM gets.
    fn answer(&self, question: &Question) -> Answer;
    /// Runs whenever the last pass pipeline has ended. Another may follow.
    fn idle();
}

/// Every name that an [`Kind::Operation`] can have.
pub fn operation_names() -> impl Iterator<Item = &'static str> {
    // SAFETY: the numbers are in range, and LLVM's tables of names are static.
    unsafe {
        let opcodes = (1..shim::rvtti_opcode_end()).map(|id| shim::rvtti_opcode_name(id));
        let intrinsics = (1..shim::rvtti_intrinsic_end()).map(|id| shim::rvtti_intrinsic_name(id));
        let names = opcodes.chain(intrinsics).map(|name| text::borrow(name.data, name.size));
        names.map(|name| name.trim_start_matches("llvm."))
    }
}

pub(crate) fn register<A: Answerer>() {
    let callbacks = shim::RvttiTtiCallbacks {
        answerer_for: Some(answerer_for::<A>),
        answer: Some(answer::<A>),
        idle: Some(idle::<A>),
    };
    // SAFETY: the caller does this once, before any pipeline exists.
    unsafe { shim::rvtti_set_tti_callbacks(callbacks) }
}

extern "C" fn answerer_for<A: Answerer>(
    function: LLVMValueRef,
    in_back_end: bool,
) -> shim::RvttiAnswerer {
    let found = contain(None, || Some(A::of(Function::new(function), in_back_end)));
    shim::RvttiAnswerer {
        answerer: found
            .map_or(std::ptr::null(), |(answerer, _)| std::ptr::from_ref(answerer).cast()),
        interest: found.map_or(std::ptr::null(), |(_, interests)| interests.as_ptr().cast()),
    }
}

extern "C" fn answer<A: Answerer>(
    answerer: *const c_void,
    raw: *const shim::RvttiQuestion,
) -> shim::RvttiAnswer {
    // SAFETY: `answerer_for` made the answerer, and the shim lends the question for this call.
    let (answerer, raw) = unsafe { (&*answerer.cast::<A>(), &*raw) };
    contain(raw.inherited, || {
        let answer = answerer.answer(&Question::new(raw));
        shim::RvttiAnswer { present: answer.is_some(), number: answer.unwrap_or(0) }
    })
}

extern "C" fn idle<A: Answerer>() {
    contain((), A::idle);
}
