// Questions to the target about vector code.
#pragma once

#include "common.h"

#include <llvm-c/Core.h>

// One vector instruction: an intrinsic if it has a name, else an opcode.
typedef struct {
  LLVMOpcode opcode;
  RvttiText intrinsic;
  LLVMTypeRef result;
  LLVMTypeRef operand;
  unsigned operand_count;
  unsigned alignment;
  bool is_masked;
  bool last_is_uniform;
  bool last_is_constant;
} RvttiOperation;

// Its reciprocal throughput; negative if the target cannot do it.
RVTTI_API int64_t rvtti_operation_cost(RvttiAnalyses *, LLVMValueRef function, RvttiOperation);

// The same for a shuffle of two vectors of type `operand`.
RVTTI_API int64_t rvtti_shuffle_cost(RvttiAnalyses *, LLVMValueRef function, LLVMTypeRef operand,
                                     const int *mask, size_t lanes);

RVTTI_API unsigned rvtti_vector_registers(RvttiAnalyses *, LLVMValueRef function);

RVTTI_API bool rvtti_has_masked_store(RvttiAnalyses *, LLVMValueRef function, LLVMTypeRef vector);

// Whether the vector library has a scalar function or intrinsic, named in full.
RVTTI_API bool rvtti_has_vector_variant(RvttiAnalyses *, LLVMValueRef function, RvttiText name);

// Whether another program assembles the output, in other than the target's first dialect.
RVTTI_API bool rvtti_assembles_other_dialect(RvttiAnalyses *, LLVMValueRef function);

// Whether the function is compiled for a CPU with a feature of its own architecture.
RVTTI_API bool rvtti_has_feature(RvttiAnalyses *, LLVMValueRef function, RvttiText feature);
