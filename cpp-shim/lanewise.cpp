#include "api/lanewise.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

bool rvtti_is_lanewise(LLVMValueRef value) {
  auto *at = dyn_cast<Instruction>(unwrap(value));
  if (!at || !isa<FixedVectorType>(at->getType()))
    return false;
  if (auto *call = dyn_cast<IntrinsicInst>(at))
    return isTriviallyVectorizable(call->getIntrinsicID()) && !call->hasOperandBundles();
  return isa<BinaryOperator, UnaryOperator, CmpInst, SelectInst, CastInst>(at) &&
         !isa<BitCastInst>(at) && !at->isIntDivRem();
}

bool rvtti_is_same_operation(LLVMValueRef left, LLVMValueRef right) {
  auto *first = unwrap<Instruction>(left), *second = unwrap<Instruction>(right);
  auto *call = dyn_cast<CallInst>(first);
  return first->isSameOperationAs(second) &&
         (!call || call->getCalledOperand() == cast<CallInst>(second)->getCalledOperand());
}

LLVMValueRef rvtti_build_like(LLVMBuilderRef builder, LLVMTypeRef result, LLVMValueRef *models,
                              size_t model_count, LLVMValueRef *operands, size_t operand_count) {
  ArrayRef<Value *> inputs(unwrap(operands), operand_count);
  auto *first = unwrap<Instruction>(models[0]);
  Value *made;
  if (auto *call = dyn_cast<IntrinsicInst>(first)) {
    made = unwrap(builder)->CreateIntrinsic(unwrap(result), call->getIntrinsicID(), inputs);
  } else {
    Instruction *copy = first->clone();
    copy->mutateType(unwrap(result));
    copy->dropUnknownNonDebugMetadata();
    for (auto [index, input] : enumerate(inputs))
      copy->setOperand(index, input);
    made = unwrap(builder)->Insert(copy);
  }
  if (auto *instruction = dyn_cast<Instruction>(made)) {
    instruction->copyIRFlags(first);
    for (Value *model : ArrayRef(unwrap(models), model_count))
      instruction->andIRFlags(model);
  }
  return wrap(made);
}
