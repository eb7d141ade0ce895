#include "api/globals.h"
#include "support.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

bool rvtti_is_interposable(LLVMValueRef global) {
  return unwrap<GlobalValue>(global)->isInterposable();
}

bool rvtti_can_be_copied(LLVMValueRef function) {
  // Inline assembly may define a symbol, which a copy would define again.
  auto isUnique = [](Instruction &instruction) {
    auto *call = dyn_cast<CallBase>(&instruction);
    return instruction.getParent()->hasAddressTaken() ||
           (call && (call->cannotDuplicate() || call->isInlineAsm()));
  };
  Function *body = unwrap<Function>(function);
  return !body->isDeclarationForLinker() && none_of(instructions(body), isUnique);
}

LLVMValueRef rvtti_local_copy(LLVMValueRef function, RvttiText suffix) {
  ValueToValueMapTy map;
  Function *copy = CloneFunction(unwrap<Function>(function), map);
  copy->setName(unwrap(function)->getName() + rvtti::unwrap(suffix));
  copy->setLinkage(GlobalValue::InternalLinkage);
  copy->setComdat(nullptr);
  return wrap(copy);
}

LLVMValueRef rvtti_strip_constant_offset(LLVMModuleRef module, LLVMValueRef pointer,
                                         int64_t *offset) {
  const DataLayout &layout = unwrap(module)->getDataLayout();
  APInt sum(layout.getIndexTypeSizeInBits(unwrap(pointer)->getType()), 0);
  Value *base = unwrap(pointer)->stripAndAccumulateConstantOffsets(layout, sum, true);
  if (base->getType() != unwrap(pointer)->getType() || !sum.isSignedIntN(64))
    return pointer;
  *offset += sum.getSExtValue();
  return wrap(base);
}

bool rvtti_read_constant(LLVMValueRef global, uint64_t offset, uint8_t *bytes, size_t size) {
  auto *variable = dyn_cast<GlobalVariable>(unwrap(global));
  if (!variable || !variable->isConstant() || !variable->hasDefinitiveInitializer())
    return false;
  const DataLayout &layout = variable->getDataLayout();
  uint64_t total = layout.getTypeAllocSize(variable->getValueType());
  if (offset > total || size > total - offset)
    return false;
  Type *type = Type::getInt8Ty(variable->getContext());
  for (size_t index = 0; index < size; ++index) {
    APInt at(64, offset + index);
    Constant *byte = ConstantFoldLoadFromConst(variable->getInitializer(), type, at, layout);
    if (!isa_and_nonnull<ConstantInt, UndefValue>(byte))
      return false;
    bytes[index] = isa<UndefValue>(byte) ? 0 : cast<ConstantInt>(byte)->getZExtValue();
  }
  return true;
}

void rvtti_erase_if_unused(LLVMValueRef global) {
  auto *variable = unwrap<GlobalVariable>(global);
  variable->removeDeadConstantUsers();
  if (variable->hasLocalLinkage() && variable->use_empty())
    variable->eraseFromParent();
}
