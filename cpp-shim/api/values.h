// What LLVM knows about values and addresses.
#pragma once

#include "common.h"

typedef struct {
  LLVMValueRef index;
  int64_t scale;
} RvttiGepTerm;

// Splits a scalar `getelementptr` into a constant and scaled indices. `terms` has room for one
// for each operand. False if it is something else.
RVTTI_API bool rvtti_gep_terms(LLVMModuleRef, LLVMValueRef, int64_t *constant, RvttiGepTerm *terms,
                               size_t *count);

// Bounds on an integer of at most 64 bits, read as signed, that hold wherever it is defined.
RVTTI_API void rvtti_signed_bounds(LLVMModuleRef, LLVMValueRef, int64_t *low, int64_t *high);

// How many bytes from a pointer on are known to be there.
RVTTI_API uint64_t rvtti_dereferenceable_bytes(LLVMModuleRef, LLVMValueRef pointer);

// Whether two accesses could overlap if each were at any distance from a base.
RVTTI_API bool rvtti_may_alias(RvttiAnalyses *, LLVMValueRef bases[2], LLVMValueRef accesses[2],
                               bool uses_scopes);

// The bits of a floating-point constant of at most 64 bits.
RVTTI_API uint64_t rvtti_float_bits(LLVMValueRef);

// Calls an intrinsic, whose overloads follow from the types. Null if there is no such intrinsic.
RVTTI_API LLVMValueRef rvtti_build_intrinsic(LLVMBuilderRef, RvttiText name, LLVMTypeRef result,
                                             LLVMValueRef *arguments, size_t count);

// The object whose life a call starts or ends; null if there is none, or it is only a part of one.
RVTTI_API LLVMValueRef rvtti_lifetime_object(LLVMValueRef instruction);
