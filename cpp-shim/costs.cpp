#include "api/costs.h"
#include "host.h"
#include "support.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/IR/Instructions.h>
#include <llvm/MC/MCAsmInfo.h>

using namespace llvm;

namespace {

unsigned opcodeOf(LLVMOpcode opcode) {
  switch (opcode) {
#define HANDLE_INST(number, name, Class)                                                           \
  case LLVM##name:                                                                                 \
    return number;
#include <llvm/IR/Instruction.def>
  }
  return 0;
}

InstructionCost costOf(TargetTransformInfo &target, RvttiOperation operation) {
  const auto kind = TTI::TCK_RecipThroughput;
  Type *result = unwrap(operation.result), *operand = unwrap(operation.operand);
  if (operation.intrinsic.size) {
    Intrinsic::ID id = rvtti::intrinsicNamed(operation.intrinsic);
    SmallVector<Type *> types(operation.operand_count, operand);
    return target.getIntrinsicInstrCost({id, result, types}, kind);
  }
  unsigned opcode = opcodeOf(operation.opcode);
  if (opcode == Instruction::Store && operation.is_masked)
#if RVTTI_SINCE(22)
    return target.getMemIntrinsicInstrCost(
        {Intrinsic::masked_store, result, Align(operation.alignment)}, kind);
#else
    return target.getMaskedMemoryOpCost(opcode, result, Align(operation.alignment), 0, kind);
#endif
  if (opcode == Instruction::Load || opcode == Instruction::Store)
    return target.getMemoryOpCost(opcode, result, Align(operation.alignment), 0, kind);
  if (Instruction::isCast(opcode))
    return target.getCastInstrCost(opcode, result, operand, TTI::CastContextHint::None, kind);
  if (opcode == Instruction::Select)
    return target.getCmpSelInstrCost(opcode, result, operand, CmpInst::ICMP_SGT, kind);
  if (opcode == Instruction::ICmp || opcode == Instruction::FCmp)
    return target.getCmpSelInstrCost(
        opcode, operand, result,
        opcode == Instruction::ICmp ? CmpInst::ICMP_SGT : CmpInst::FCMP_OGT, kind);
  const TTI::OperandValueKind kinds[2][2] = {
      {TTI::OK_AnyValue, TTI::OK_UniformValue},
      {TTI::OK_NonUniformConstantValue, TTI::OK_UniformConstantValue}};
  return target.getArithmeticInstrCost(
      opcode, result, kind, {}, {kinds[operation.last_is_constant][operation.last_is_uniform]});
}

} // namespace

int64_t rvtti_operation_cost(RvttiAnalyses *analyses, LLVMValueRef function,
                             RvttiOperation operation) {
  InstructionCost cost = costOf(rvtti::targetOf(analyses, function), operation);
  return rvtti::valueOr(cost, -1);
}

int64_t rvtti_shuffle_cost(RvttiAnalyses *analyses, LLVMValueRef function, LLVMTypeRef operand,
                           const int *mask, size_t lanes) {
  Value *any = Constant::getNullValue(unwrap(operand));
  auto *shuffle = new ShuffleVectorInst(any, any, ArrayRef(mask, lanes));
  InstructionCost cost =
      rvtti::targetOf(analyses, function).getInstructionCost(shuffle, TTI::TCK_RecipThroughput);
  shuffle->deleteValue();
  return rvtti::valueOr(cost, -1);
}

unsigned rvtti_vector_registers(RvttiAnalyses *analyses, LLVMValueRef function) {
  TargetTransformInfo &target = rvtti::targetOf(analyses, function);
  return target.getNumberOfRegisters(target.getRegisterClassForType(/*Vector=*/true));
}

bool rvtti_has_vector_variant(RvttiAnalyses *analyses, LLVMValueRef function, RvttiText name) {
  return rvtti::unwrap(analyses)
      .getResult<TargetLibraryAnalysis>(*unwrap<Function>(function))
      .isFunctionVectorizable(rvtti::unwrap(name));
}

bool rvtti_has_masked_store(RvttiAnalyses *analyses, LLVMValueRef function, LLVMTypeRef vector) {
  Align alignment(unwrap(vector)->getScalarSizeInBits() / 8);
#if RVTTI_SINCE(21)
  return rvtti::targetOf(analyses, function).isLegalMaskedStore(unwrap(vector), alignment, 0);
#else
  return rvtti::targetOf(analyses, function).isLegalMaskedStore(unwrap(vector), alignment);
#endif
}

bool rvtti_assembles_other_dialect(RvttiAnalyses *analyses, LLVMValueRef value) {
  Function &function = *unwrap<Function>(value);
  TargetMachine *machine = rvtti::unwrap(analyses).getResult<rvtti::HostAnalysis>(function).machine;
  return machine && machine->Options.DisableIntegratedAS &&
         machine->getMCAsmInfo()->getAssemblerDialect() != 0;
}

bool rvtti_has_feature(RvttiAnalyses *analyses, LLVMValueRef value, RvttiText feature) {
  Function &function = *unwrap<Function>(value);
  TargetMachine *machine = rvtti::unwrap(analyses).getResult<rvtti::HostAnalysis>(function).machine;
  return machine &&
         machine->getSubtargetImpl(function)->checkFeatures(("+" + rvtti::unwrap(feature)).str());
}
