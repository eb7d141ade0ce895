#include "api/flow.h"
#include "expander.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

using namespace llvm;

namespace {

Loop *unwrap(RvttiLoop *loop) { return reinterpret_cast<Loop *>(loop); }
RvttiLoop *wrap(Loop *loop) { return reinterpret_cast<RvttiLoop *>(loop); }

template <typename Analysis> auto &resultFor(RvttiAnalyses *analyses, BasicBlock *block) {
  return rvtti::unwrap(analyses).getResult<Analysis>(*block->getParent());
}

ScalarEvolution &evolutionOf(RvttiAnalyses *analyses, RvttiLoop *loop) {
  return resultFor<ScalarEvolutionAnalysis>(analyses, unwrap(loop)->getHeader());
}

} // namespace

void rvtti_invalidate(RvttiAnalyses *analyses, LLVMValueRef function) {
  rvtti::unwrap(analyses).invalidate(*unwrap<Function>(function), PreservedAnalyses::none());
}

size_t rvtti_blocks_in_order(LLVMValueRef function, LLVMBasicBlockRef *blocks) {
  size_t count = 0;
  for (BasicBlock *block : ReversePostOrderTraversal<Function *>(unwrap<Function>(function)))
    blocks[count++] = wrap(block);
  return count;
}

bool rvtti_dominates(RvttiAnalyses *analyses, LLVMBasicBlockRef above, LLVMBasicBlockRef below) {
  return resultFor<DominatorTreeAnalysis>(analyses, unwrap(above))
      .dominates(unwrap(above), unwrap(below));
}

LLVMBasicBlockRef rvtti_post_dominator(RvttiAnalyses *analyses, LLVMBasicBlockRef block) {
  auto *node = resultFor<PostDominatorTreeAnalysis>(analyses, unwrap(block)).getNode(unwrap(block));
  return node && node->getIDom() ? wrap(node->getIDom()->getBlock()) : nullptr;
}

RvttiLoop *rvtti_loop_of(RvttiAnalyses *analyses, LLVMBasicBlockRef block) {
  return wrap(resultFor<LoopAnalysis>(analyses, unwrap(block)).getLoopFor(unwrap(block)));
}

RvttiLoop *rvtti_loop_parent(RvttiLoop *loop) { return wrap(unwrap(loop)->getParentLoop()); }

bool rvtti_loop_contains(RvttiLoop *loop, LLVMBasicBlockRef block) {
  return unwrap(loop)->contains(unwrap(block));
}

const LLVMBasicBlockRef *rvtti_loop_blocks(RvttiLoop *loop, size_t *count) {
  *count = unwrap(loop)->getNumBlocks();
  return reinterpret_cast<const LLVMBasicBlockRef *>(unwrap(loop)->getBlocks().data());
}

int64_t rvtti_loop_option(RvttiLoop *loop, RvttiText name) {
  MDNode *option = findOptionMDForLoop(unwrap(loop), rvtti::unwrap(name));
  if (!option || option->getNumOperands() < 2)
    return option ? 1 : -1;
  auto *value = mdconst::dyn_extract_or_null<ConstantInt>(option->getOperand(1));
  return value ? value->getLimitedValue(INT64_MAX) : 1;
}

void rvtti_set_loop_option(LLVMValueRef latch, RvttiText name, int value) {
  auto *branch = unwrap<Instruction>(latch);
  LLVMContext &context = branch->getContext();
  SmallVector<Metadata *> option{MDString::get(context, rvtti::unwrap(name))};
  if (value >= 0)
    option.push_back(ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), value)));
  branch->setMetadata(
      LLVMContext::MD_loop,
      makePostTransformationMetadata(context, branch->getMetadata(LLVMContext::MD_loop),
                                     {rvtti::unwrap(name)}, {MDNode::get(context, option)}));
}

unsigned rvtti_constant_trips(RvttiAnalyses *analyses, RvttiLoop *loop, bool bound) {
  ScalarEvolution &evolution = evolutionOf(analyses, loop);
  return bound ? evolution.getSmallConstantMaxTripCount(unwrap(loop))
               : evolution.getSmallConstantTripCount(unwrap(loop));
}

bool rvtti_has_trip_count(RvttiAnalyses *analyses, RvttiLoop *loop) {
  ScalarEvolution &evolution = evolutionOf(analyses, loop);
  const SCEV *repeats = evolution.getBackedgeTakenCount(unwrap(loop));
  return !isa<SCEVCouldNotCompute>(repeats) &&
         evolution.getTypeSizeInBits(repeats->getType()) <= 64 &&
         rvtti::expanderFor(evolution, unwrap(loop)).isSafeToExpand(repeats);
}

LLVMBasicBlockRef rvtti_make_preheader(RvttiAnalyses *analyses, RvttiLoop *loop) {
  BasicBlock *header = unwrap(loop)->getHeader();
  if (BasicBlock *preheader = unwrap(loop)->getLoopPreheader())
    return wrap(preheader);
  return wrap(InsertPreheaderForLoop(unwrap(loop),
                                     &resultFor<DominatorTreeAnalysis>(analyses, header),
                                     &resultFor<LoopAnalysis>(analyses, header), nullptr, false));
}

LLVMValueRef rvtti_expand_repeats(RvttiAnalyses *analyses, RvttiLoop *loop) {
  ScalarEvolution &evolution = evolutionOf(analyses, loop);
  Type *wide = Type::getInt64Ty(unwrap(loop)->getHeader()->getContext());
  const SCEV *repeats =
      evolution.getNoopOrZeroExtend(evolution.getBackedgeTakenCount(unwrap(loop)), wide);
  SCEVExpander expander = rvtti::expanderFor(evolution, unwrap(loop));
  return wrap(
      expander.expandCodeFor(repeats, wide, unwrap(loop)->getLoopPreheader()->getTerminator()));
}

LLVMBasicBlockRef rvtti_split_edge(LLVMBasicBlockRef from, LLVMBasicBlockRef to) {
  return wrap(SplitBlockPredecessors(unwrap(to), {unwrap(from)}, "",
                                     static_cast<DomTreeUpdater *>(nullptr)));
}

void rvtti_add_definitions(LLVMValueRef original, LLVMValueRef *twins, LLVMBasicBlockRef *blocks,
                           size_t count) {
  auto *instruction = unwrap<Instruction>(original);
  SSAUpdater updater;
  updater.Initialize(instruction->getType(), instruction->getName());
  updater.AddAvailableValue(instruction->getParent(), instruction);
  for (size_t index = 0; index < count; ++index)
    updater.AddAvailableValue(unwrap(blocks[index]), unwrap(twins[index]));
  for (Use *use : SmallVector<Use *>(make_pointer_range(instruction->uses()))) {
    auto *user = cast<Instruction>(use->getUser());
    if (isa<PHINode>(user) || user->getParent() != instruction->getParent())
      updater.RewriteUse(*use);
  }
  updater.UpdateDebugValues(instruction);
}

void rvtti_remove_unreachable_blocks(LLVMValueRef function) {
  removeUnreachableBlocks(*unwrap<Function>(function));
}

void rvtti_set_odds(LLVMValueRef branch, uint32_t odds) {
  auto *instruction = unwrap<Instruction>(branch);
  instruction->setMetadata(LLVMContext::MD_prof,
                           MDBuilder(instruction->getContext()).createBranchWeights(odds, 1));
}
