//! The index of the greatest score, by a fold.

#[unsafe(no_mangle)]
pub unsafe extern "C" fn rust_top_logit(scores: *const f32, count: usize) -> usize {
    let scores = unsafe { std::slice::from_raw_parts(scores, count) }.iter().copied().enumerate();
    scores.fold((0, f32::NEG_INFINITY), |best, own| if own.1 > best.1 { own } else { best }).0
}
