// Generic decompositions of the hooks that are built on others. See PARTS in `tti_interposer.h`.
// The build finds them by name, so a definition here is all that a new one needs.
#include "tti_interposer.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;
using namespace rvtti;

namespace {

using Cost = InstructionCost;
using Kind = TTI::TargetCostKind;
using ReductionFlags =
    std::conditional_t<RVTTI_SINCE(21), std::optional<FastMathFlags>, FastMathFlags>;

// LLVM's own decompositions. They change nothing, but LLVM 19 does not mark them const.
Generic &generic(const Interposer &tti) { return const_cast<Interposer &>(tti); }

// A scalable vector counts as its shortest form.
unsigned lanesOf(Type *type) {
  auto *vector = dyn_cast<VectorType>(type);
  return vector ? vector->getElementCount().getKnownMinValue() : 1;
}

Cost arithmetic(const Interposer &tti, unsigned opcode, Type *type, Kind kind) {
  bool isArithmetic = Instruction::isBinaryOp(opcode) || Instruction::isUnaryOp(opcode);
  return isArithmetic ? tti.getArithmeticInstrCost(opcode, type, kind, {}, {}, {}, nullptr) : 0;
}

Cost lane(const Interposer &tti, unsigned opcode, Type *type, Kind kind, unsigned index) {
  Value *unknown = nullptr;
  return tti.getVectorInstrCost(opcode, type, kind, index, unknown, unknown);
}

Cost shuffle(const Interposer &tti, TTI::ShuffleKind shuffle, VectorType *type, Kind kind,
             ArrayRef<int> mask = {}) {
  if (isa<ScalableVectorType>(type))
    return 0;
#if RVTTI_SINCE(21)
  return tti.getShuffleCost(shuffle, type, type, mask, kind, 0, nullptr, {}, nullptr);
#else
  return tti.getShuffleCost(shuffle, type, mask, kind, 0, nullptr, {}, nullptr);
#endif
}

Cost extractions(const Interposer &tti, Type *type, Kind kind) {
  auto *vector = dyn_cast<FixedVectorType>(type);
  return vector ? tti.getScalarizationOverhead(vector, APInt::getAllOnes(lanesOf(type)), false,
                                               true, kind)
                : 0;
}

Cost extension(const Interposer &tti, bool isUnsigned, Type *to, Type *from, Kind kind) {
  if (from->getScalarSizeInBits() >= to->getScalarSizeInBits())
    return 0;
  unsigned opcode = from->isFPOrFPVectorTy() ? Instruction::FPExt
                    : isUnsigned             ? Instruction::ZExt
                                             : Instruction::SExt;
  return tti.getCastInstrCost(opcode, to, from, TTI::CastContextHint::None, kind, nullptr);
}

// Halves the vector until one lane is left, with `step` as the operation.
Cost tree(const Interposer &tti, VectorType *type, Kind kind, function_ref<Cost(Type *)> step) {
  Cost cost = lane(tti, Instruction::ExtractElement, type, kind, 0);
  for (unsigned lanes = PowerOf2Ceil(lanesOf(type)) / 2; lanes > 0; lanes /= 2) {
    auto *half =
        VectorType::get(type->getElementType(), std::max(lanes, 2u), isa<ScalableVectorType>(type));
    cost += step(half) + shuffle(tti, TTI::SK_PermuteSingleSrc, half, kind);
  }
  return cost;
}

} // namespace

Cost Parts::getInstructionCost(const User *user, ArrayRef<const Value *> operands,
                               Kind kind) const {
  return generic(tti).Generic::getInstructionCost(user, operands, kind);
}

Cost Parts::getGEPCost(Type *pointee, const Value *pointer, ArrayRef<const Value *> operands,
                       Type *accessed, Kind kind) const {
  return generic(tti).Generic::getGEPCost(pointee, pointer, operands, accessed, kind);
}

Cost Parts::getPointersChainCost(ArrayRef<const Value *> pointers, const Value *base,
                                 const TTI::PointersChainInfo &info, Type *accessed,
                                 Kind kind) const {
  return generic(tti).Generic::getPointersChainCost(pointers, base, info, accessed, kind);
}

bool Parts::isExpensiveToSpeculativelyExecute(const Instruction *instruction) const {
  return generic(tti).Generic::isExpensiveToSpeculativelyExecute(instruction);
}

Cost Parts::getScalarizationOverhead(VectorType *type, const APInt &demanded, bool insert,
                                     bool extract, Kind kind
#if RVTTI_SINCE(21)
                                     ,
                                     bool, ArrayRef<Value *>
#endif
) const {
  Cost cost = 0;
  for (unsigned index = 0; index < std::min(lanesOf(type), demanded.getBitWidth()); ++index) {
    if (demanded[index] && insert)
      cost += lane(tti, Instruction::InsertElement, type, kind, index);
    if (demanded[index] && extract)
      cost += lane(tti, Instruction::ExtractElement, type, kind, index);
  }
  return cost;
}

Cost Parts::getOperandsScalarizationOverhead(
#if !RVTTI_SINCE(22)
    ArrayRef<const Value *>,
#endif
    ArrayRef<Type *> types, Kind kind) const {
  Cost cost = 0;
  for (Type *type : types)
    cost += extractions(tti, type, kind);
  return cost;
}

#if RVTTI_SINCE(22)
Cost Parts::getIndexedVectorInstrCostFromEnd(unsigned opcode, Type *type, Kind kind,
                                             unsigned index) const {
  return lane(tti, opcode, type, kind, isa<FixedVectorType>(type) ? lanesOf(type) - 1 - index : -1);
}
#endif

#if RVTTI_SINCE(21)
Cost Parts::getExtractWithExtendCost(unsigned opcode, Type *to, VectorType *type, unsigned index,
                                     Kind kind) const {
#else
Cost Parts::getExtractWithExtendCost(unsigned opcode, Type *to, VectorType *type,
                                     unsigned index) const {
  Kind kind = TTI::TCK_RecipThroughput;
#endif
  return lane(tti, Instruction::ExtractElement, type, kind, index) +
         extension(tti, opcode == Instruction::ZExt, to, type->getElementType(), kind);
}

Cost Parts::getAltInstrCost(VectorType *type, unsigned first, unsigned second,
                            const SmallBitVector &, Kind kind) const {
  // A target that has this hook has one instruction for both, priced like the dearer of them.
  return std::max(arithmetic(tti, first, type, kind), arithmetic(tti, second, type, kind));
}

Cost Parts::getReplicationShuffleCost(Type *element, int factor, int lanes, const APInt &,
                                      Kind kind) const {
  auto *type = FixedVectorType::get(element, factor * lanes);
  return shuffle(tti, TTI::SK_PermuteSingleSrc, type, kind, createReplicatedMask(factor, lanes));
}

Cost Parts::getInterleavedMemoryOpCost(unsigned opcode, Type *type, unsigned factor,
                                       ArrayRef<unsigned> members, Align align, unsigned space,
                                       Kind kind, bool, bool) const {
  auto *member = VectorType::get(type->getScalarType(), divideCeil(lanesOf(type), factor),
                                 isa<ScalableVectorType>(type));
  return tti.getMemoryOpCost(opcode, type, align, space, kind, {}, nullptr) +
         shuffle(tti, TTI::SK_PermuteTwoSrc, member, kind) *
             (members.empty() ? factor : members.size());
}

Cost Parts::getArithmeticReductionCost(unsigned opcode, VectorType *type,
                                       std::optional<FastMathFlags> flags, Kind kind) const {
  if (!TTI::requiresOrderedReduction(flags))
    return tree(tti, type, kind, [&](Type *half) { return arithmetic(tti, opcode, half, kind); });
#if RVTTI_SINCE(22)
  Cost taken = tti.getOperandsScalarizationOverhead({type}, kind);
#else
  Cost taken = extractions(tti, type, kind);
#endif
  return taken + arithmetic(tti, opcode, type->getElementType(), kind) * lanesOf(type);
}

Cost Parts::getMinMaxReductionCost(Intrinsic::ID id, VectorType *type, FastMathFlags flags,
                                   Kind kind) const {
  return tree(tti, type, kind, [&](Type *half) {
    return tti.getIntrinsicInstrCost({id, half, {half, half}, flags}, kind);
  });
}

Cost Parts::getExtendedReductionCost(unsigned opcode, bool isUnsigned, Type *result,
                                     VectorType *type, ReductionFlags flags, Kind kind) const {
  VectorType *wide = VectorType::get(result, type);
  return extension(tti, isUnsigned, wide, type, kind) +
         tti.getArithmeticReductionCost(opcode, wide, flags, kind);
}

#if RVTTI_SINCE(22)
Cost Parts::getMulAccReductionCost(bool isUnsigned, unsigned opcode, Type *result, VectorType *type,
                                   Kind kind) const {
#else
Cost Parts::getMulAccReductionCost(bool isUnsigned, Type *result, VectorType *type,
                                   Kind kind) const {
  unsigned opcode = Instruction::Add;
#endif
  VectorType *wide = VectorType::get(result, type);
  return extension(tti, isUnsigned, wide, type, kind) * 2 +
         arithmetic(tti, Instruction::Mul, wide, kind) +
         tti.getArithmeticReductionCost(opcode, wide, std::nullopt, kind);
}

// Reductions and masked memory operations have hooks of their own.
Cost Parts::getIntrinsicInstrCost(const IntrinsicCostAttributes &call, Kind kind) const {
  Intrinsic::ID id = call.getID();
  ArrayRef<Type *> types = call.getArgTypes();
  if (types.empty())
    return 0;
  auto memory = [&](Type *data, unsigned pointerAt) -> Cost {
    // Targets look into the pointers of a gather, so it takes a real call.
    const IntrinsicInst *real = call.getInst();
    if (!real || real->getIntrinsicID() != id)
      return 0;
    const Value *pointer = real->getArgOperand(pointerAt);
#if RVTTI_SINCE(22)
    Align align = real->getParamAlign(pointerAt).valueOrOne();
    return tti.getMemIntrinsicInstrCost({id, data, pointer, true, align, real}, kind);
#else
    if (id == Intrinsic::masked_expandload || id == Intrinsic::masked_compressstore)
      return 0;
    Align align = cast<ConstantInt>(real->getArgOperand(pointerAt + 1))->getAlignValue();
    unsigned opcode = pointerAt == 0 ? Instruction::Load : Instruction::Store;
    if (pointer->getType()->isVectorTy())
      return tti.getGatherScatterOpCost(opcode, data, pointer, true, align, kind, real);
    unsigned space = pointer->getType()->getPointerAddressSpace();
    return tti.getMaskedMemoryOpCost(opcode, data, align, space, kind);
#endif
  };
  switch (id) {
  case Intrinsic::masked_load:
  case Intrinsic::masked_gather:
  case Intrinsic::masked_expandload:
    return memory(call.getReturnType(), 0);
  case Intrinsic::masked_store:
  case Intrinsic::masked_scatter:
  case Intrinsic::masked_compressstore:
    return memory(types.front(), 1);
  default:
    break;
  }
  auto *vector = dyn_cast<VectorType>(types.back());
  if (!vector || !Intrinsic::getBaseName(id).starts_with("llvm.vector.reduce."))
    return 0;
  switch (id) {
  case Intrinsic::vector_reduce_fadd:
  case Intrinsic::vector_reduce_fmul:
    return tti.getArithmeticReductionCost(getArithmeticReductionInstruction(id), vector,
                                          call.getFlags(), kind);
  case Intrinsic::vector_reduce_add:
  case Intrinsic::vector_reduce_mul:
  case Intrinsic::vector_reduce_and:
  case Intrinsic::vector_reduce_or:
  case Intrinsic::vector_reduce_xor:
    return tti.getArithmeticReductionCost(getArithmeticReductionInstruction(id), vector,
                                          std::nullopt, kind);
  default:
    return tti.getMinMaxReductionCost(getMinMaxReductionIntrinsicOp(id), vector, call.getFlags(),
                                      kind);
  }
}
