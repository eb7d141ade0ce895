#include "tti.h"
#include "support.h"
#include "tti_interposer.h"

#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/PassInstrumentation.h>
#if RVTTI_SINCE(21)
#include <llvm/Target/RegisterTargetPassConfigCallback.h>
#endif

#include <atomic>

using namespace llvm;

RVTTI_EXPOSE(implementationOf, TargetTransformInfo, TTIImpl)
RVTTI_EXPOSE(analysesOf, FunctionAnalysisManager, AnalysisPasses)
RVTTI_EXPOSE(factoryOf, TargetIRAnalysis, TTICallback)
RVTTI_EXPOSE(callbacksOf, PassInstrumentationAnalysis, Callbacks)

namespace {

RvttiTtiCallbacks rust;

// For each pass that is running on this thread, innermost last: whether it is a vectorizer.
thread_local std::vector<bool> running;

// Lives as long as the analysis manager or code generator that holds it.
struct Pipeline {
  static inline std::atomic<unsigned> alive;
  PassInstrumentationCallbacks spare; // For a host that brings none.

  Pipeline() { ++alive; }
  ~Pipeline() {
    if (--alive == 0)
      rust.idle();
  }
};

void interpose(TargetIRAnalysis &analysis, std::shared_ptr<Pipeline> pipeline, bool inBackEnd) {
  factoryOf(analysis) = [stock = factoryOf(analysis), pipeline, inBackEnd](const Function &asked) {
    TargetTransformInfo target = stock(asked);
    auto &implementation = implementationOf(target);
    implementation = std::make_unique<rvtti::Interposer>(
        std::move(implementation), rust.answerer_for(wrap(&asked), inBackEnd));
    return target;
  };
}

// A manager keeps the first registration of an analysis, so the registered one is edited in place.
template <typename Analysis> Analysis &registered(FunctionAnalysisManager &analyses) {
  using Model = detail::AnalysisPassModel<Function, Analysis, FunctionAnalysisManager::Invalidator>;
  analyses.registerPass([] { return Analysis(); });
  return static_cast<Model &>(*analysesOf(analyses)[Analysis::ID()]).Pass;
}

void trackPasses(PassInstrumentationCallbacks &callbacks) {
  callbacks.registerBeforeNonSkippedPassCallback([](StringRef pass, Any) {
    running.push_back(
        is_contained({"LoopVectorizePass", "SLPVectorizerPass", "CostModelPrinterPass"}, pass));
  });
  auto leave = [](auto &&...) {
    if (!running.empty()) // The tracking may have begun inside a pass.
      running.pop_back();
  };
  callbacks.registerAfterPassCallback(leave);
  callbacks.registerAfterPassInvalidatedCallback(leave);
}

} // namespace

bool rvtti::isInVectorizer() { return !running.empty() && running.back(); }

RvttiAnswer rvtti::askRust(const void *answerer, const RvttiQuestion &question) {
  return rust.answer(answerer, &question);
}

void rvtti::interposeTti(FunctionAnalysisManager &analyses) {
  auto pipeline = std::make_shared<Pipeline>();
  auto *&callbacks = callbacksOf(registered<PassInstrumentationAnalysis>(analyses));
  if (!callbacks)
    callbacks = &pipeline->spare;
  trackPasses(*callbacks);
  interpose(registered<TargetIRAnalysis>(analyses), pipeline, /*inBackEnd=*/false);
}

#if RVTTI_SINCE(21)
RVTTI_EXPOSE(analysisOf, TargetTransformInfoWrapperPass, TIRA)

// The host's own code generator runs, so none of the host's options is lost.
void rvtti::interposeTtiInBackEnds(void (*start)()) {
  auto configure = [start](TargetMachine &machine, PassManagerBase &passes,
                           TargetPassConfig *config) {
    start();
    // The manager drops this one if the host has added its own.
    passes.add(createTargetTransformInfoWrapperPass(machine.getTargetIRAnalysis()));
    auto *wrapper = config->getAnalysisIfAvailable<TargetTransformInfoWrapperPass>();
    if (wrapper)
      interpose(analysisOf(*wrapper), std::make_shared<Pipeline>(), /*inBackEnd=*/true);
  };
  // Never freed: LLVM's list of these may be gone by the time the process exits.
  [[maybe_unused]] static auto *registration = new RegisterTargetPassConfigCallback(configure);
}
#else
void rvtti::interposeTtiInBackEnds(void (*)()) {} // The code generator offers no way in.
#endif

void rvtti_set_tti_callbacks(RvttiTtiCallbacks callbacks) { rust = callbacks; }

unsigned rvtti_opcode_end() { return Instruction::OtherOpsEnd; }
unsigned rvtti_intrinsic_end() { return Intrinsic::num_intrinsics; }
RvttiText rvtti_opcode_name(unsigned opcode) {
  return rvtti::wrap(Instruction::getOpcodeName(opcode));
}
