#include "api/pipeline.h"
#include "host.h"
#include "support.h"
#include "tti.h"

#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/Signals.h>
#if RVTTI_SINCE(22)
#include <llvm/Plugins/PassPlugin.h>
#else
#include <llvm/Passes/PassPlugin.h>
#endif

using namespace llvm;

RVTTI_EXPOSE(tuningOf, PassBuilder, PTO)
RVTTI_EXPOSE(machineOf, PassBuilder, TM)
RVTTI_EXPOSE(functionPassesOf, FunctionPassManager, Passes)
RVTTI_EXPOSE(modulePassesOf, ModulePassManager, Passes)

struct RvttiPassList {
  FunctionPassManager *functions;
  ModulePassManager *modules;
};

namespace {

RvttiCallbacks rust;
#if !RVTTI_SINCE(21)
thread_local RvttiPoint lastPoint;
#endif

bool callRust(const RvttiPass &pass, Function &function, FunctionAnalysisManager &analyses) {
  return pass.run_on_function(pass.data, pass.pipeline, wrap(&function), rvtti::wrap(analyses));
}

bool callRust(const RvttiPass &pass, Module &module, ModuleAnalysisManager &analyses) {
  auto &inner = analyses.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager();
  return pass.run_on_module(pass.data, pass.pipeline, wrap(&module), rvtti::wrap(inner));
}

// Implements the pass concept itself, because LLVM's own wrapper takes the name from a C++ type.
template <typename Unit> struct RustPass final : detail::PassConcept<Unit, AnalysisManager<Unit>> {
  RvttiPass pass;

  explicit RustPass(RvttiPass pass) : pass(pass) {}
  PreservedAnalyses run(Unit &unit, AnalysisManager<Unit> &analyses) override {
    return callRust(pass, unit, analyses) ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }
  void printPipeline(raw_ostream &out, function_ref<StringRef(StringRef)>) override {
    out << name();
  }
  StringRef name() const override { return rvtti::unwrap(pass.name); }
  bool isRequired() const override { return false; }
};

RvttiPassList listOf(FunctionPassManager &passes) { return {&passes, nullptr}; }
RvttiPassList listOf(ModulePassManager &passes) { return {nullptr, &passes}; }

auto extensionAt(RvttiPoint point, PassBuilder &builder) {
  return [point, &builder](auto &passes, OptimizationLevel level, auto... phase) {
    // Hosts set the tuning options after they have loaded plugins.
    const PipelineTuningOptions &tuning = tuningOf(builder);
#if RVTTI_SINCE(21)
    bool beforeThinLink = (... || (phase == ThinOrFullLTOPhase::ThinLTOPreLink));
#else
    // No phase is given, but only this pipeline comes to its end without vectorizers.
    bool beforeThinLink =
        std::exchange(lastPoint, point) != RvttiVectorizerStart && point == RvttiOptimizerLast;
#endif
    bool beforeLink = (beforeThinLink || ... || (phase == ThinOrFullLTOPhase::FullLTOPreLink));
    RvttiPassList list = listOf(passes);
    rust.extend(point,
                {level.getSpeedupLevel(), level.getSizeLevel(), beforeLink, beforeThinLink,
                 tuning.SLPVectorization, tuning.LoopVectorization},
                &list);
  };
}

template <typename Manager>
bool parsePass(StringRef name, Manager &passes, ArrayRef<PassBuilder::PipelineElement>) {
  RvttiPassList list = listOf(passes);
  return rust.parse(rvtti::wrap(name), &list);
}

void start() {
  if (RvttiText cause = rust.start(); cause.size)
    rvtti_stop(cause);
}

void registerCallbacks(PassBuilder &builder) {
  start();
  builder.registerAnalysisRegistrationCallback(rvtti::interposeTti);
  builder.registerAnalysisRegistrationCallback([&builder](FunctionAnalysisManager &analyses) {
    analyses.registerPass([&] { return rvtti::HostAnalysis(machineOf(builder)); });
  });
  builder.registerPipelineEarlySimplificationEPCallback(
      extensionAt(RvttiEarlySimplification, builder));
  builder.registerVectorizerStartEPCallback(extensionAt(RvttiVectorizerStart, builder));
  builder.registerOptimizerLastEPCallback(extensionAt(RvttiOptimizerLast, builder));
  builder.registerFullLinkTimeOptimizationEarlyEPCallback(extensionAt(RvttiFullLtoEarly, builder));
  builder.registerFullLinkTimeOptimizationLastEPCallback(extensionAt(RvttiFullLtoLast, builder));
  builder.registerPipelineParsingCallback(parsePass<FunctionPassManager>);
  builder.registerPipelineParsingCallback(parsePass<ModulePassManager>);
}

} // namespace

static_assert(sizeof(RvttiPluginInfo) == sizeof(PassPluginLibraryInfo));

// Not one of LLVM's fatal errors: clang takes those for a crash, and asks for a bug report.
void rvtti_stop(RvttiText cause) {
  fprintf(stderr, "error: rvtti: %.*s\n", int(cause.size), cause.data);
  if (auto *volatile removeUnfinishedOutput = sys::RunInterruptHandlers) // A weak reference.
    removeUnfinishedOutput();
  std::_Exit(1);
}

void rvtti_set_callbacks(RvttiCallbacks callbacks) {
  rust = callbacks;
  rvtti::interposeTtiInBackEnds(start);
}

RvttiPluginInfo rvtti_plugin_info(const char *version) {
  RvttiPluginInfo info = {};
  info.api_version = LLVM_PLUGIN_API_VERSION;
  info.name = "rvtti";
  info.version = version;
  info.register_callbacks = reinterpret_cast<const void *>(registerCallbacks);
  return info;
}

bool rvtti_add_pass(RvttiPassList *list, RvttiPass pass) {
  if (pass.run_on_module) {
    if (list->modules)
      modulePassesOf(*list->modules).push_back(std::make_unique<RustPass<Module>>(pass));
    return list->modules;
  }
  FunctionPassManager adapted;
  functionPassesOf(list->functions ? *list->functions : adapted)
      .push_back(std::make_unique<RustPass<Function>>(pass));
  if (list->modules)
    list->modules->addPass(createModuleToFunctionPassAdaptor(std::move(adapted)));
  return true;
}
