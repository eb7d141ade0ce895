//! What LLVM's passes take for granted about answers, and crash or hang without.

use super::Value;
use super::source::MOST_COST;
use crate::tti::facts::Facts;
use rvtti_ffi::tti::{Hook, Kind, Question};

/// The values that a hook may be given.
pub struct Limit {
    /// Completes "it must be".
    pub text: &'static str,
    pub allows: fn(i64) -> bool,
}

/// The limit of a hook that has a narrower one than its result's type.
pub fn of(hook: Hook) -> Option<Limit> {
    use Hook::*;
    let (text, allows): (_, fn(i64) -> bool) = match hook {
        GetRegisterBitWidth | GetMinVectorRegisterBitWidth | GetLoadStoreVecRegBitWidth => {
            ("0 or a power of two up to 8192", |bits| is_size(bits, 8192))
        }
        GetMinimumVf | GetMaximumVf | GetStoreMinimumVf => {
            ("0 or a power of two up to 256", |lanes| is_size(lanes, 256))
        }
        GetMaxVScale | GetVScaleForTuning => {
            ("`none` or a power of two up to 1024", |scale| scale > 0 && is_size(scale, 1024))
        }
        GetMaxInterleaveFactor => ("a number up to 64", |factor| factor <= 64),
        _ => return None,
    };
    Some(Limit { text, allows })
}

fn is_size(number: i64, most: i64) -> bool {
    number <= most && number.count_ones() <= 1
}

/// What becomes of our value for one question; none leaves the answer to stock.
pub fn admit(question: &Question, value: Value) -> Option<Value> {
    let shape = question.shape("type");
    let is_partial = question.info.hook == Hook::GetPartialReductionCost;
    match (question.info.result, value) {
        (Kind::OffOnly, _) => (value == false.into()).then_some(value),
        // The back end cannot compile what stock calls invalid, but for partial reductions of
        // whole registers, which it expands on any target.
        (Kind::Cost, _) if question.stock.is_none() => {
            let bits = i64::from(shape?.element.bits()) * question.number("vf")?;
            (is_partial && bits >= 128 && !question.flag("scalable")).then_some(value)
        }
        // The loop vectorizer takes any plan at all over a scalar loop that is invalid.
        (Kind::Cost, Value::Nothing)
            if !is_partial && shape.is_none_or(|shape| shape.lanes == 1 && !shape.scalable) =>
        {
            Some(Value::Number(MOST_COST))
        }
        _ => Some(value),
    }
}
