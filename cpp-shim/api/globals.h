// Questions about global values, and edits of them, that LLVM's C API lacks.
#pragma once

#include "common.h"

// Whether the linker or loader may replace the definition by one that behaves differently.
RVTTI_API bool rvtti_is_interposable(LLVMValueRef global);

// False for declarations, and for bodies with label addresses or inline assembly.
RVTTI_API bool rvtti_can_be_copied(LLVMValueRef function);

// A copy with internal linkage, named after the function.
RVTTI_API LLVMValueRef rvtti_local_copy(LLVMValueRef function, RvttiText suffix);

// What is left of a pointer without its constant offsets, which are added to `offset`.
RVTTI_API LLVMValueRef rvtti_strip_constant_offset(LLVMModuleRef, LLVMValueRef pointer,
                                                   int64_t *offset);

// Reads plain data from a constant global. Undefined bytes read as zero.
RVTTI_API bool rvtti_read_constant(LLVMValueRef global, uint64_t offset, uint8_t *bytes,
                                   size_t size);

// Deletes a global variable of local linkage if nothing refers to it.
RVTTI_API void rvtti_erase_if_unused(LLVMValueRef global);
