#include "api/evolution.h"
#include "expander.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace {

const SCEV *unwrap(const RvttiFormula *formula) { return reinterpret_cast<const SCEV *>(formula); }

struct Subject {
  Loop *loop;
  FunctionAnalysisManager &analyses;
  Function &function = *loop->getHeader()->getParent();
  ScalarEvolution &evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
  Type *wide = Type::getInt64Ty(function.getContext());

  Subject(RvttiAnalyses *analyses, RvttiLoop *loop)
      : loop(reinterpret_cast<Loop *>(loop)), analyses(rvtti::unwrap(analyses)) {}

  SCEVExpander expander() { return rvtti::expanderFor(evolution, loop); }

  const RvttiFormula *formula(const SCEV *value) {
    bool isKnown = !isa<SCEVCouldNotCompute>(value) &&
                   evolution.isAvailableAtLoopEntry(value, loop) &&
                   expander().isSafeToExpand(value);
    return isKnown ? reinterpret_cast<const RvttiFormula *>(value) : nullptr;
  }

  const RvttiFormula *count(const SCEV *value) {
    bool fits = formula(value) && evolution.getTypeSizeInBits(value->getType()) <= 64;
    return fits ? formula(evolution.getNoopOrZeroExtend(value, wide)) : nullptr;
  }

  std::optional<int64_t> stepOf(const SCEVAddRecExpr *recurrence) {
    auto *step = recurrence && recurrence->getLoop() == loop
                     ? dyn_cast<SCEVConstant>(recurrence->getOperand(1))
                     : nullptr;
    return step && recurrence->isAffine() ? step->getAPInt().trySExtValue() : std::nullopt;
  }

  // How many whole steps fit in an unsigned distance.
  const RvttiFormula *stepsIn(const SCEV *distance, int64_t step) {
    APInt stride = APInt(distance->getType()->getIntegerBitWidth(), step, true).abs();
    return count(evolution.getUDivExpr(distance, evolution.getConstant(stride)));
  }

  // The last trip before a narrow recurrence wraps in the way that `predicate` rules out.
  const RvttiFormula *lastWithin(const SCEVPredicate *predicate) {
    auto *wrap = dyn_cast<SCEVWrapPredicate>(predicate);
    std::optional<int64_t> step = wrap ? stepOf(wrap->getExpr()) : std::nullopt;
    if (!step || !wrap->getExpr()->getType()->isIntegerTy())
      return nullptr;
    const SCEV *start = wrap->getExpr()->getStart();
    unsigned bits = start->getType()->getIntegerBitWidth();
    if (wrap->getFlags() == SCEVWrapPredicate::IncrementNSSW)
      start = evolution.getAddExpr(start, evolution.getConstant(APInt::getSignMask(bits)));
    else if (wrap->getFlags() != SCEVWrapPredicate::IncrementNUSW)
      return nullptr;
    return stepsIn(*step < 0 ? start : evolution.getNotSCEV(start), *step);
  }
};

} // namespace

bool rvtti_progression(RvttiAnalyses *analyses, RvttiLoop *loop, LLVMValueRef value,
                       RvttiProgression *found) {
  Subject subject(analyses, loop);
  if (!subject.evolution.isSCEVable(unwrap(value)->getType()))
    return false;
  const SCEV *plain = subject.evolution.getSCEV(unwrap(value));
#if RVTTI_SINCE(21)
  SmallVector<const SCEVPredicate *> predicates;
#else
  SmallPtrSet<const SCEVPredicate *, 4> predicates;
#endif
  auto *recurrence = dyn_cast<SCEVAddRecExpr>(plain);
  if (!recurrence)
    recurrence =
        subject.evolution.convertSCEVToAddRecWithPredicates(plain, subject.loop, predicates);
  std::optional<int64_t> step = subject.stepOf(recurrence);
  auto differs = [&](const SCEVPredicate *other) { return other != *predicates.begin(); };
  if (!step || any_of(predicates, differs))
    return false;
  *found = {subject.formula(recurrence->getStart()), *step,
            predicates.empty() ? nullptr : subject.lastWithin(*predicates.begin())};
  return found->start && (predicates.empty() || found->last);
}

const RvttiFormula *rvtti_formula_of(RvttiAnalyses *analyses, RvttiLoop *loop, LLVMValueRef value) {
  Subject subject(analyses, loop);
  return subject.formula(subject.evolution.getSCEV(unwrap(value)));
}

const RvttiFormula *rvtti_leaving_trip(RvttiAnalyses *analyses, RvttiLoop *loop,
                                       LLVMValueRef condition, bool leaves_if) {
  Subject subject(analyses, loop);
  bool isOnlyExit = false;
  if (BasicBlock *exiting = subject.loop->getExitingBlock())
    isOnlyExit = exiting->getTerminator()->getOperand(0) == unwrap(condition);
  return subject.count(
      subject.evolution
          .computeExitLimitFromCond(subject.loop, unwrap(condition), leaves_if, isOnlyExit)
          .ExactNotTaken);
}

const RvttiFormula *rvtti_earliest_meeting(RvttiAnalyses *analyses, RvttiLoop *loop,
                                           LLVMValueRef condition, bool leaves_if) {
  Subject subject(analyses, loop);
  ScalarEvolution &evolution = subject.evolution;
  auto *compare = dyn_cast<ICmpInst>(unwrap(condition));
  if (!compare || compare->getPredicate() != (leaves_if ? CmpInst::ICMP_EQ : CmpInst::ICMP_NE))
    return nullptr;
  auto number = [&](unsigned side) {
    const SCEV *value = evolution.getSCEV(compare->getOperand(side));
    return value->getType()->isPointerTy() ? evolution.getPtrToIntExpr(value, subject.wide) : value;
  };
  if (isa<SCEVCouldNotCompute>(number(0)) || isa<SCEVCouldNotCompute>(number(1)))
    return nullptr;
  auto *gap = dyn_cast<SCEVAddRecExpr>(evolution.getMinusSCEV(number(0), number(1)));
  std::optional<int64_t> step = subject.stepOf(gap);
  if (!step)
    return nullptr;
  const SCEV *start = gap->getStart();
  return subject.stepsIn(*step < 0 ? start : evolution.getNegativeSCEV(start), *step);
}

bool rvtti_formula_distance(RvttiAnalyses *analyses, RvttiLoop *loop, const RvttiFormula *from,
                            const RvttiFormula *to, int64_t *distance) {
  auto *difference = dyn_cast<SCEVConstant>(
      Subject(analyses, loop).evolution.getMinusSCEV(unwrap(to), unwrap(from)));
  if (difference)
    *distance = difference->getAPInt().getSExtValue();
  return difference;
}

LLVMValueRef rvtti_expand_formula(RvttiAnalyses *analyses, RvttiLoop *loop,
                                  const RvttiFormula *formula) {
  Subject subject(analyses, loop);
  return wrap(subject.expander().expandCodeFor(unwrap(formula), nullptr,
                                               subject.loop->getLoopPreheader()->getTerminator()));
}

void rvtti_close_loop(RvttiAnalyses *analyses, RvttiLoop *loop) {
  Subject subject(analyses, loop);
  formLCSSA(*subject.loop, subject.analyses.getResult<DominatorTreeAnalysis>(subject.function),
            &subject.analyses.getResult<LoopAnalysis>(subject.function), &subject.evolution);
}
