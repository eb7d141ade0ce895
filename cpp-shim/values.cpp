#include "api/values.h"
#include "support.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>
#include <llvm/Support/KnownBits.h>

using namespace llvm;

#if !RVTTI_SINCE(22)
// The size in a lifetime marker that covers the whole of a local object.
static int64_t markedSize(Value *object) {
  auto *local = cast<AllocaInst>(object);
  std::optional<TypeSize> size = local->getAllocationSize(local->getDataLayout());
  return size && size->isFixed() ? int64_t(size->getFixedValue()) : -1;
}
#endif

bool rvtti_gep_terms(LLVMModuleRef module, LLVMValueRef value, int64_t *constant,
                     RvttiGepTerm *terms, size_t *count) {
  auto *gep = dyn_cast<GEPOperator>(unwrap(value));
  if (!gep || !gep->getType()->isPointerTy())
    return false;
  const DataLayout &layout = unwrap(module)->getDataLayout();
  unsigned bits = layout.getIndexTypeSizeInBits(gep->getType());
#if RVTTI_SINCE(21)
  SmallMapVector<Value *, APInt, 4> variable;
#else
  MapVector<Value *, APInt> variable;
#endif
  APInt offset(bits, 0);
  if (bits > 64 || !gep->collectOffset(layout, bits, variable, offset))
    return false;
  *constant = offset.getSExtValue();
  *count = 0;
  for (auto &[index, scale] : variable)
    terms[(*count)++] = {wrap(index), scale.getSExtValue()};
  return true;
}

void rvtti_signed_bounds(LLVMModuleRef module, LLVMValueRef value, int64_t *low, int64_t *high) {
  const DataLayout &layout = unwrap(module)->getDataLayout();
  unsigned bits = unwrap(value)->getType()->getIntegerBitWidth();
  ConstantRange range =
      computeConstantRangeIncludingKnownBits(unwrap(value), true, SimplifyQuery(layout))
          .intersectWith(ConstantRange::getFull(ComputeMaxSignificantBits(unwrap(value), layout))
                             .sextOrTrunc(bits),
                         ConstantRange::Signed);
  *low = range.getSignedMin().getSExtValue();
  *high = range.getSignedMax().getSExtValue();
}

uint64_t rvtti_dereferenceable_bytes(LLVMModuleRef module, LLVMValueRef pointer) {
  bool canBeNull = false, canBeFreed = false;
  uint64_t bytes = unwrap(pointer)->getPointerDereferenceableBytes(unwrap(module)->getDataLayout(),
                                                                   canBeNull, canBeFreed);
  return canBeNull || canBeFreed ? 0 : bytes;
}

bool rvtti_may_alias(RvttiAnalyses *analyses, LLVMValueRef bases[2], LLVMValueRef accesses[2],
                     bool uses_scopes) {
  auto locate = [&](int side) {
    AAMDNodes tags = unwrap<Instruction>(accesses[side])->getAAMetadata();
    if (!uses_scopes)
      tags.Scope = tags.NoAlias = nullptr;
    return MemoryLocation::getBeforeOrAfter(unwrap(bases[side]), tags);
  };
  Function &function = *unwrap<Instruction>(accesses[0])->getFunction();
  AAResults &aliases = rvtti::unwrap(analyses).getResult<AAManager>(function);
  // One of the two is a store, which constant memory cannot take.
  return !aliases.isNoAlias(locate(0), locate(1)) && !aliases.pointsToConstantMemory(locate(0)) &&
         !aliases.pointsToConstantMemory(locate(1));
}

uint64_t rvtti_float_bits(LLVMValueRef value) {
  return unwrap<ConstantFP>(value)->getValueAPF().bitcastToAPInt().getZExtValue();
}

LLVMValueRef rvtti_build_intrinsic(LLVMBuilderRef builder, RvttiText name, LLVMTypeRef result,
                                   LLVMValueRef *arguments, size_t count) {
  Intrinsic::ID id = rvtti::intrinsicNamed(name);
  if (id == Intrinsic::not_intrinsic)
    return nullptr;
  SmallVector<Value *> operands(ArrayRef(unwrap(arguments), count));
#if !RVTTI_SINCE(22)
  if (id == Intrinsic::lifetime_start || id == Intrinsic::lifetime_end)
    operands.insert(operands.begin(), unwrap(builder)->getInt64(markedSize(operands[0])));
  if (id == Intrinsic::masked_store)
    operands.insert(operands.end() - 1, unwrap(builder)->getInt32(1)); // The alignment.
  if (id == Intrinsic::masked_load)
    operands.insert(operands.begin() + 1, unwrap(builder)->getInt32(1));
#endif
  return wrap(unwrap(builder)->CreateIntrinsic(unwrap(result), id, operands));
}

LLVMValueRef rvtti_lifetime_object(LLVMValueRef instruction) {
  auto *call = dyn_cast<IntrinsicInst>(unwrap(instruction));
  if (!call || !call->isLifetimeStartOrEnd())
    return nullptr;
#if RVTTI_SINCE(22)
  return wrap(call->getArgOperand(0));
#else
  auto *object = dyn_cast<AllocaInst>(call->getArgOperand(1));
  int64_t size = cast<ConstantInt>(call->getArgOperand(0))->getSExtValue();
  return object && (size == -1 || size == markedSize(object)) ? wrap(object) : nullptr;
#endif
}
