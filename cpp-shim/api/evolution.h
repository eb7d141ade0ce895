// How values change from trip to trip of a loop, as scalar evolution sees it.
#pragma once

#include "flow.h"

// An llvm::SCEV that can be computed ahead of its loop.
typedef struct RvttiFormula RvttiFormula;

// `start + trip * step`, up to the trip `last`, an i64; in every trip if that is null.
typedef struct {
  const RvttiFormula *start;
  int64_t step;
  const RvttiFormula *last;
} RvttiProgression;

// False if the value is no such progression.
RVTTI_API bool rvtti_progression(RvttiAnalyses *, RvttiLoop *, LLVMValueRef, RvttiProgression *);

// An integer or pointer from outside the loop.
RVTTI_API const RvttiFormula *rvtti_formula_of(RvttiAnalyses *, RvttiLoop *, LLVMValueRef value);

// The first trip, as an i64, in which a condition is `leaves_if`; or null. The condition must be
// tested in every trip, and end the loop then.
RVTTI_API const RvttiFormula *rvtti_leaving_trip(RvttiAnalyses *, RvttiLoop *,
                                                 LLVMValueRef condition, bool leaves_if);

// If a condition is `leaves_if` when a progression equals a fixed value: a trip, as an i64, before
// which it does not. Otherwise null.
RVTTI_API const RvttiFormula *rvtti_earliest_meeting(RvttiAnalyses *, RvttiLoop *,
                                                     LLVMValueRef condition, bool leaves_if);

// False unless `to - from` is a constant.
RVTTI_API bool rvtti_formula_distance(RvttiAnalyses *, RvttiLoop *, const RvttiFormula *from,
                                      const RvttiFormula *to, int64_t *distance);

// Computes a formula at the end of the preheader.
RVTTI_API LLVMValueRef rvtti_expand_formula(RvttiAnalyses *, RvttiLoop *, const RvttiFormula *);

// Makes all uses of the loop's values after it go through phis of its exit blocks.
RVTTI_API void rvtti_close_loop(RvttiAnalyses *, RvttiLoop *);
