// Turns hooks' arguments and results into the C API's words and answers. The generated hooks call
// these by the names in `ffi/build/tti/keys.rs`.
#pragma once

#include "api/tti.h"
#include "support.h"

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

namespace rvtti::word {

using namespace llvm;

inline RvttiWord absent() { return {RvttiAbsent, 0, nullptr}; }
template <typename T> RvttiWord number(T value) { return {RvttiNumber, int64_t(value), nullptr}; }
inline RvttiWord name(StringRef text) { return {RvttiName, int64_t(text.size()), text.data()}; }
inline RvttiWord type(Type *type) {
  return type ? RvttiWord{RvttiType, 0, llvm::wrap(type)} : absent();
}
inline RvttiWord firstType(ArrayRef<Type *> all) { return all.empty() ? absent() : type(all[0]); }

inline RvttiWord list(ArrayRef<int> items) {
  return items.empty() ? absent() : RvttiWord{RvttiList, int64_t(items.size()), items.data()};
}
// Twin of `LSR_TERMS` in Rust.
inline RvttiWord list(const TTI::LSRCost &cost) {
  static_assert(sizeof cost == 8 * sizeof(int));
  return {RvttiList, 8, &cost};
}

inline RvttiWord immediate(const APInt &value) {
  return value.isSignedIntN(64) ? number(value.getSExtValue()) : absent();
}

inline RvttiWord nameOf(const Function &function) { return name(function.getName()); }
inline RvttiWord nameOf(const Function *function) {
  return function ? nameOf(*function) : absent();
}

inline RvttiWord opcode(std::optional<unsigned> opcode) {
  bool known = opcode && *opcode > 0 && *opcode < Instruction::OtherOpsEnd;
  return known ? name(Instruction::getOpcodeName(*opcode)) : absent();
}

inline RvttiWord intrinsic(Intrinsic::ID id) {
  return id ? name(Intrinsic::getBaseName(id).drop_front(strlen("llvm."))) : absent();
}

inline RvttiWord operation(const Value *value) {
  if (auto *call = dyn_cast_if_present<IntrinsicInst>(value))
    return intrinsic(call->getIntrinsicID());
  return value ? opcode(Operator::getOpcode(value)) : absent();
}
inline RvttiWord operation(const Value &value) { return operation(&value); }

// A store stands for the value that it stores.
inline RvttiWord typeOf(const Value *value) {
  if (auto *store = dyn_cast_if_present<StoreInst>(value))
    value = store->getValueOperand();
  return value ? type(value->getType()) : absent();
}
inline RvttiWord typeOf(const Value &value) { return typeOf(&value); }

inline RvttiWord soleUser(const Value *value) {
  bool hasOne = isa_and_present<Instruction>(value) && value->hasOneUser();
  return hasOne ? operation(*value->user_begin()) : absent();
}
inline RvttiWord soleUser(const Value &value) { return soleUser(&value); }

// For a lane that SLP would have to extract: only its users outside the tree are listed.
inline RvttiWord soleUser(Value *scalar, ArrayRef<std::tuple<Value *, User *, int>> uses) {
  auto userOf = [&](const auto &use, bool) {
    return std::get<0>(use) == scalar ? std::get<1>(use) : nullptr;
  };
  return operation(find_singleton<User>(uses, userOf, /*AllowRepeats=*/true));
}

// Twin of `OPERAND` in `keys.rs`.
inline RvttiWord operandClass(TTI::OperandValueInfo operand) {
  if (!operand.isConstant())
    return number(operand.isUniform() ? 1 : 0);
  return number(!operand.isUniform() ? 2 : operand.isPowerOf2() ? 4 : 3);
}
inline RvttiWord lastOperandClass(ArrayRef<const Value *> all) {
  return all.empty() || !all.back() ? absent() : operandClass(TTI::getOperandInfo(all.back()));
}

inline RvttiWord startsWithPair(ArrayRef<const Value *> all) {
  return number(all.size() > 1 && all[0] == all[1]);
}

inline RvttiWord hasExtension(ArrayRef<const Value *> all) {
  return number(
      any_of(all, [](auto *value) { return isa_and_present<ZExtInst, SExtInst>(value); }));
}

template <typename T> RvttiAnswer encode(T value) { return {true, int64_t(value)}; }
inline RvttiAnswer encode(TypeSize size) { return encode(size.getKnownMinValue()); }
inline RvttiAnswer encode(ElementCount count) { return encode(count.getKnownMinValue()); }
inline RvttiAnswer encode(BranchProbability chance) { return encode((chance.scale(200) + 1) / 2); }
inline RvttiAnswer encode(const APInt &mask) { return encode(mask.getLimitedValue(INT64_MAX)); }
inline RvttiAnswer encode(std::optional<unsigned> value) { return {!!value, value.value_or(0)}; }
inline RvttiAnswer encode(InstructionCost cost) { return {cost.isValid(), valueOr(cost, 0)}; }

// Each keeps what an answer cannot say, such as a width or being scalable, from `like`.
template <typename T> T decode(RvttiAnswer answer, T) { return T(answer.number); }
inline TypeSize decode(RvttiAnswer answer, TypeSize like) {
  return TypeSize::get(answer.number, like.isScalable());
}
inline ElementCount decode(RvttiAnswer answer, ElementCount like) {
  return ElementCount::get(answer.number, like.isScalable());
}
inline BranchProbability decode(RvttiAnswer answer, BranchProbability) {
  return BranchProbability(answer.number, 100);
}
inline APInt decode(RvttiAnswer answer, const APInt &like) {
  return APInt(64, answer.number).zextOrTrunc(like.getBitWidth());
}
inline std::optional<unsigned> decode(RvttiAnswer answer, std::optional<unsigned>) {
  return answer.present ? std::optional<unsigned>(answer.number) : std::nullopt;
}
inline InstructionCost decode(RvttiAnswer answer, InstructionCost) {
  return answer.present ? InstructionCost(answer.number) : InstructionCost::getInvalid();
}

} // namespace rvtti::word
