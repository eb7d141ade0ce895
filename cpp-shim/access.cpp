#include "api/access.h"
#include "support.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/LazyValueInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;
using rvtti::targetOf;

bool rvtti_is_unaligned_fast(RvttiAnalyses *analyses, LLVMValueRef function, unsigned bits) {
  unsigned fast = 0;
  return targetOf(analyses, function)
             .allowsMisalignedMemoryAccesses(unwrap(function)->getContext(), bits, 0, Align(1),
                                             &fast) &&
         fast;
}

unsigned rvtti_access_register_bits(RvttiAnalyses *analyses, LLVMValueRef function, bool vector) {
  auto kind = vector ? TargetTransformInfo::RGK_FixedWidthVector : TargetTransformInfo::RGK_Scalar;
  return targetOf(analyses, function).getRegisterBitWidth(kind).getFixedValue();
}

void rvtti_unsigned_bounds(RvttiAnalyses *analyses, LLVMValueRef value, LLVMValueRef instruction,
                           uint64_t *low, uint64_t *high) {
  auto *at = unwrap<Instruction>(instruction);
  auto &lazy = rvtti::unwrap(analyses).getResult<LazyValueAnalysis>(*at->getFunction());
  auto &evolution = rvtti::unwrap(analyses).getResult<ScalarEvolutionAnalysis>(*at->getFunction());
  ConstantRange range =
      lazy.getConstantRange(unwrap(value), at, /*UndefAllowed=*/false)
          .intersectWith(evolution.getUnsignedRange(evolution.getSCEV(unwrap(value))),
                         ConstantRange::Unsigned);
  *low = range.getUnsignedMin().getZExtValue();
  *high = range.getUnsignedMax().getZExtValue();
}

uint64_t rvtti_argument_alignment(LLVMValueRef call, unsigned index) {
  return unwrap<CallBase>(call)->getParamAlign(index).valueOrOne().value();
}

void rvtti_set_argument_alignment(LLVMValueRef call, unsigned index, uint64_t alignment) {
  LLVMContext &context = unwrap(call)->getContext();
#if !RVTTI_SINCE(22)
  if (auto *store = unwrap<CallBase>(call); store->getIntrinsicID() == Intrinsic::masked_store)
    return store->setArgOperand(2, ConstantInt::get(Type::getInt32Ty(context), alignment));
#endif
  unwrap<CallBase>(call)->addParamAttr(index,
                                       Attribute::getWithAlignment(context, Align(alignment)));
}

uint64_t rvtti_stack_object_size(LLVMValueRef value) {
  auto *object = dyn_cast<AllocaInst>(unwrap(value));
  if (!object || !object->isStaticAlloca() || object->isArrayAllocation() || object->isSwiftError())
    return 0;
  TypeSize size = object->getDataLayout().getTypeAllocSize(object->getAllocatedType());
  return size.isScalable() ? 0 : size.getFixedValue();
}

void rvtti_set_allocated_type(LLVMValueRef alloca, LLVMTypeRef type) {
  unwrap<AllocaInst>(alloca)->setAllocatedType(unwrap(type));
}

bool rvtti_can_move_past(RvttiAnalyses *analyses, LLVMValueRef access, LLVMValueRef other) {
  auto *moved = unwrap<Instruction>(access), *passed = unwrap<Instruction>(other);
  auto &aliases = rvtti::unwrap(analyses).getResult<AAManager>(*moved->getFunction());
  ModRefInfo effect = aliases.getModRefInfo(passed, MemoryLocation::get(moved));
  if (isa<LoadInst>(moved))
    return !isModSet(effect);
  return isNoModRef(effect) && isGuaranteedToTransferExecutionToSuccessor(passed);
}

int64_t rvtti_byte_swap_cost(RvttiAnalyses *analyses, LLVMValueRef function, LLVMTypeRef type) {
  IntrinsicCostAttributes swap(Intrinsic::bswap, unwrap(type), ArrayRef<Type *>(unwrap(type)));
  InstructionCost cost = targetOf(analyses, function)
                             .getIntrinsicInstrCost(swap, TargetTransformInfo::TCK_RecipThroughput);
  return rvtti::valueOr(cost, INT64_MAX);
}

void rvtti_sweep(LLVMValueRef *values, size_t count) {
  SmallVector<WeakTrackingVH> dead(unwrap(values), unwrap(values) + count);
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(dead);
}
