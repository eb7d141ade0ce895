// Vector operations that treat each lane alone.
#pragma once

#include "common.h"

// Whether an instruction is one, and cannot trap whatever its lanes hold.
RVTTI_API bool rvtti_is_lanewise(LLVMValueRef);

// Whether two of them do the same to operands of the same types. Flags may differ.
RVTTI_API bool rvtti_is_same_operation(LLVMValueRef, LLVMValueRef);

// Does what each of `models` does, to other operands, with the flags that all of them have.
RVTTI_API LLVMValueRef rvtti_build_like(LLVMBuilderRef, LLVMTypeRef result, LLVMValueRef *models,
                                        size_t model_count, LLVMValueRef *operands,
                                        size_t operand_count);
