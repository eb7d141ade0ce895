// Dominators, loops and edits of the control flow.
#pragma once

#include "common.h"

// An llvm::Loop.
typedef struct RvttiLoop RvttiLoop;

// Drops every cached analysis of a function, and with them its loops.
RVTTI_API void rvtti_invalidate(RvttiAnalyses *, LLVMValueRef function);

// Fills `blocks`, which has room for all, with the reachable ones in reverse post-order.
RVTTI_API size_t rvtti_blocks_in_order(LLVMValueRef function, LLVMBasicBlockRef *blocks);

RVTTI_API bool rvtti_dominates(RvttiAnalyses *, LLVMBasicBlockRef, LLVMBasicBlockRef below);

// The first block that all paths from this one reach, or null.
RVTTI_API LLVMBasicBlockRef rvtti_post_dominator(RvttiAnalyses *, LLVMBasicBlockRef);

RVTTI_API RvttiLoop *rvtti_loop_of(RvttiAnalyses *, LLVMBasicBlockRef);
RVTTI_API RvttiLoop *rvtti_loop_parent(RvttiLoop *);
RVTTI_API bool rvtti_loop_contains(RvttiLoop *, LLVMBasicBlockRef);

// The header comes first. The array belongs to the loop.
RVTTI_API const LLVMBasicBlockRef *rvtti_loop_blocks(RvttiLoop *, size_t *count);

// The value of a `llvm.loop.*` option: 1 if it has none, and -1 if it is absent.
RVTTI_API int64_t rvtti_loop_option(RvttiLoop *, RvttiText name);

// Sets an option on the loop that `latch`, a branch, closes. A negative value sets none.
RVTTI_API void rvtti_set_loop_option(LLVMValueRef latch, RvttiText name, int value);

// The number of trips, or a bound on it; 0 if it is not a small constant.
RVTTI_API unsigned rvtti_constant_trips(RvttiAnalyses *, RvttiLoop *, bool bound);

// Whether the number of trips can be computed ahead of the loop, cheaply and without a trap.
RVTTI_API bool rvtti_has_trip_count(RvttiAnalyses *, RvttiLoop *);

// Gives the loop a preheader if it has none; null if it cannot have one.
RVTTI_API LLVMBasicBlockRef rvtti_make_preheader(RvttiAnalyses *, RvttiLoop *);

// Computes in the preheader, as an i64, how often the loop goes back to its header.
RVTTI_API LLVMValueRef rvtti_expand_repeats(RvttiAnalyses *, RvttiLoop *);

// Puts a new block on an edge.
RVTTI_API LLVMBasicBlockRef rvtti_split_edge(LLVMBasicBlockRef from, LLVMBasicBlockRef to);

// Makes the users of `original` see a twin instead, where control came through its block.
RVTTI_API void rvtti_add_definitions(LLVMValueRef original, LLVMValueRef *twins,
                                     LLVMBasicBlockRef *blocks, size_t count);

RVTTI_API void rvtti_remove_unreachable_blocks(LLVMValueRef function);

// Says that a conditional branch goes to its first target `odds` times as often as to the other.
RVTTI_API void rvtti_set_odds(LLVMValueRef branch, uint32_t odds);
