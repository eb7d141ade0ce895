// The replacement TTI: it asks the stock target, and then Rust if Rust is interested.
//
// PARTS: a stock hook that is built on others calls the stock ones, never ours. So we price a
// generic decomposition of it twice, at our costs and at stock's, and move stock's answer by the
// difference. That is exactly stock's answer when none of the parts has changed.
#pragma once

#include "tti_words.h"

#include <llvm/Analysis/IVDescriptors.h>
#include <llvm/Analysis/TargetTransformInfoImpl.h>

namespace rvtti {

using namespace llvm;

class Interposer;
using Generic = TargetTransformInfoImplCRTPBase<Interposer>;

#if RVTTI_SINCE(21)
using Stock = const TargetTransformInfoImplBase;
using Hooks = Generic;
#else
// The virtual hooks are in a private class, which an explicit instantiation may name.
auto stockType();
template <typename Concept> struct NameStock {
  friend auto stockType() { return static_cast<Concept *>(nullptr); }
};
template struct NameStock<TargetTransformInfo::Concept>;
using Stock = std::remove_pointer_t<decltype(stockType())>;

struct Hooks : Stock, Generic {
  explicit Hooks(const DataLayout &layout) : Generic(layout) {}
};
#endif

// The decompositions. See PARTS.
struct Parts {
  const Interposer &tti;
#include "tti_parts.inc"
};

bool isInVectorizer();
RvttiAnswer askRust(const void *answerer, const RvttiQuestion &);

class Interposer final : public Hooks {
  std::shared_ptr<Stock> owner;
  Stock &stock;
  RvttiAnswerer rust;
  std::unique_ptr<Interposer> plain; // The same target with nobody to ask.

  bool wants(unsigned hook) const {
    uint8_t interest = rust.interest ? rust.interest[hook] : uint8_t(RvttiNever);
    return interest == RvttiAlways || (interest == RvttiInVectorizers && isInVectorizer());
  }

  template <typename T>
  T ask(unsigned hook, const T &stockAnswer, const T &inherited, ArrayRef<RvttiWord> words) const {
    RvttiAnswer before = word::encode(inherited);
    RvttiAnswer after = askRust(rust.answerer, {hook, isInVectorizer(), word::encode(stockAnswer),
                                                before, words.data(), words.size()});
    bool same = before.present == after.present && before.number == after.number;
    return same ? inherited : word::decode(after, inherited);
  }

  static bool inherit(bool answer, bool ours, bool theirs) {
    return ours == theirs ? answer : ours;
  }

  static InstructionCost inherit(InstructionCost answer, InstructionCost ours,
                                 InstructionCost theirs) {
    if (!answer.isValid() || !theirs.isValid() || ours == theirs)
      return answer;
    // Stock may know a shorter way than the parts; cheaper parts do not make that one free.
    InstructionCost floor = std::min({answer, ours, InstructionCost(1)});
    return std::max(answer + ours - theirs, floor);
  }

public:
  Interposer(std::shared_ptr<Stock> target, RvttiAnswerer rust)
      : Hooks(target->getDataLayout()), owner(target), stock(*target), rust(rust),
        plain(rust.interest ? new Interposer(target, {}) : nullptr) {}

#include "tti_hooks.inc"

#if !RVTTI_SINCE(21)
  // `Generic` counts on default arguments that the virtual hook lacks.
  bool isLegalAddressingMode(Type *type, GlobalValue *global, int64_t offset, bool hasBase,
                             int64_t scale, unsigned space) const {
    return isLegalAddressingMode(type, global, offset, hasBase, scale, space, nullptr, 0);
  }
#endif
};

} // namespace rvtti
