#include "api/remarks.h"
#include "support.h"

#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/IR/Instruction.h>

using namespace llvm;

bool rvtti_remarks_enabled(LLVMValueRef instruction, const char *pass) {
  return OptimizationRemarkEmitter::allowExtraAnalysis(unwrap(instruction)->getContext(), pass);
}

void rvtti_remark(RvttiRemarkKind kind, LLVMValueRef instruction, const char *pass, RvttiText name,
                  RvttiText message) {
  auto *at = unwrap<Instruction>(instruction);
  OptimizationRemarkEmitter emitter(at->getFunction());
  if (kind == RvttiRemarkPassed)
    emitter.emit(OptimizationRemark(pass, rvtti::unwrap(name), at) << rvtti::unwrap(message));
  else
    emitter.emit(OptimizationRemarkMissed(pass, rvtti::unwrap(name), at) << rvtti::unwrap(message));
}
