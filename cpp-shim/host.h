// Lets passes reach the target machine of the pipeline that runs them.
#pragma once

#include <llvm/IR/PassManager.h>
#include <llvm/Target/TargetMachine.h>

namespace rvtti {

struct HostAnalysis : llvm::AnalysisInfoMixin<HostAnalysis> {
  struct Result {
    llvm::TargetMachine *machine; // Null if the host has no target.
  };

  explicit HostAnalysis(llvm::TargetMachine *machine) : machine(machine) {}
  Result run(llvm::Function &, llvm::FunctionAnalysisManager &) { return {machine}; }

  llvm::TargetMachine *machine;
  static inline llvm::AnalysisKey Key;
};

} // namespace rvtti
