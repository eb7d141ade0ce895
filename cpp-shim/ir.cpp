#include "api/ir.h"
#include "support.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Intrinsics.h>

using namespace llvm;

bool rvtti_has_fixed_size(LLVMTypeRef type) {
  return unwrap(type)->isSized() && !unwrap(type)->isScalableTy();
}

RvttiText rvtti_intrinsic_name(unsigned id) { return rvtti::wrap(Intrinsic::getBaseName(id)); }

LLVMBasicBlockRef rvtti_split_block(LLVMValueRef instruction) {
  auto *first = unwrap<Instruction>(instruction);
  return wrap(first->getParent()->splitBasicBlock(first));
}

LLVMValueRef rvtti_switch_case(LLVMValueRef instruction, unsigned index) {
  return wrap((unwrap<SwitchInst>(instruction)->case_begin() + index)->getCaseValue());
}
