// A throwaway copy of part of a function, on which stock passes can be tried.
#pragma once

#include "common.h"

typedef struct {
  // The first block is where control enters.
  LLVMBasicBlockRef *blocks;
  size_t block_count;
  // The copy runs from `first` up to `end`, which is left out and may be null.
  LLVMValueRef first;
  LLVMValueRef end;
  // Where control goes after the part, if `end` is null.
  LLVMBasicBlockRef exit;
  // Values that are still needed afterwards.
  LLVMValueRef *results;
  size_t result_count;
  // Stack objects that nothing reads afterwards.
  LLVMValueRef *locals;
  size_t local_count;
} RvttiPart;

// Copies a part into a new function, and runs `passes` on that with remarks muted.
RVTTI_API LLVMValueRef rvtti_make_scratch(RvttiAnalyses *, RvttiPart, RvttiText passes);

RVTTI_API void rvtti_erase_scratch(RvttiAnalyses *, LLVMValueRef function);
