// Conversions between the C API's types and LLVM's, and access to LLVM's private members.
#pragma once

#include "api/common.h"

#include <llvm-c/Core.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/PassManager.h>

namespace rvtti {

inline llvm::StringRef unwrap(RvttiText text) { return {text.data, text.size}; }
inline RvttiText wrap(llvm::StringRef text) { return {text.data(), text.size()}; }

inline llvm::FunctionAnalysisManager &unwrap(RvttiAnalyses *analyses) {
  return *reinterpret_cast<llvm::FunctionAnalysisManager *>(analyses);
}
inline RvttiAnalyses *wrap(llvm::FunctionAnalysisManager &analyses) {
  return reinterpret_cast<RvttiAnalyses *>(&analyses);
}

inline llvm::TargetTransformInfo &targetOf(RvttiAnalyses *analyses, LLVMValueRef function) {
  return unwrap(analyses).getResult<llvm::TargetIRAnalysis>(
      *llvm::unwrap<llvm::Function>(function));
}

inline int64_t valueOr(llvm::InstructionCost cost, int64_t invalid) {
#if RVTTI_SINCE(21)
  return cost.isValid() ? cost.getValue() : invalid;
#else
  return cost.getValue().value_or(invalid);
#endif
}

inline llvm::Intrinsic::ID intrinsicNamed(RvttiText name) {
  return LLVMLookupIntrinsicID(name.data, name.size);
}

} // namespace rvtti

// Defines `accessor(object)`, which gives a private member. An explicit instantiation may name
// one, so this is legal C++, and a member that LLVM renames fails the build.
#define RVTTI_EXPOSE(accessor, Class, member)                                                      \
  namespace {                                                                                      \
  auto &accessor(Class &);                                                                         \
  template <auto pointer> struct Expose_##accessor {                                               \
    friend auto &accessor(Class &object) { return object.*pointer; }                               \
  };                                                                                               \
  template struct Expose_##accessor<&Class::member>;                                               \
  }
