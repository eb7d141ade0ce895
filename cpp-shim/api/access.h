// What the target's loads and stores can do, and facts about the values that they take.
#pragma once

#include "common.h"

// Whether an access of `bits` bits at any address is legal and fast.
RVTTI_API bool rvtti_is_unaligned_fast(RvttiAnalyses *, LLVMValueRef function, unsigned bits);

// The width of the general or the fixed vector registers; 0 if there are none.
RVTTI_API unsigned rvtti_access_register_bits(RvttiAnalyses *, LLVMValueRef function, bool vector);

// Unsigned bounds, both inclusive, of an integer of at most 64 bits where `instruction` runs.
RVTTI_API void rvtti_unsigned_bounds(RvttiAnalyses *, LLVMValueRef value, LLVMValueRef instruction,
                                     uint64_t *low, uint64_t *high);

// The alignment that a call promises for a pointer argument.
RVTTI_API uint64_t rvtti_argument_alignment(LLVMValueRef call, unsigned index);
RVTTI_API void rvtti_set_argument_alignment(LLVMValueRef call, unsigned index, uint64_t alignment);

// The size of an ordinary `alloca` in the entry block; 0 for any other value.
RVTTI_API uint64_t rvtti_stack_object_size(LLVMValueRef);
RVTTI_API void rvtti_set_allocated_type(LLVMValueRef alloca, LLVMTypeRef);

// Whether a load or store does the same when it is moved past `other`.
RVTTI_API bool rvtti_can_move_past(RvttiAnalyses *, LLVMValueRef access, LLVMValueRef other);

// The cost of reversing the bytes of an integer, where a simple instruction costs 1.
RVTTI_API int64_t rvtti_byte_swap_cost(RvttiAnalyses *, LLVMValueRef function, LLVMTypeRef);

// Deletes those of the values that are unused and have no effect, and what only they used.
RVTTI_API void rvtti_sweep(LLVMValueRef *values, size_t count);
