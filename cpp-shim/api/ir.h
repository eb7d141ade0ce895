// Questions about IR, and edits of it, that LLVM's C API lacks.
#pragma once

#include "common.h"

RVTTI_API bool rvtti_has_fixed_size(LLVMTypeRef);

// The name without type suffixes.
RVTTI_API RvttiText rvtti_intrinsic_name(unsigned id);

// Moves `instruction` and all that follows it to a new block, and branches there.
RVTTI_API LLVMBasicBlockRef rvtti_split_block(LLVMValueRef instruction);

// The value of a `switch`'s case; `index` does not count the default.
RVTTI_API LLVMValueRef rvtti_switch_case(LLVMValueRef instruction, unsigned index);
