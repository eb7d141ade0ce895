// Puts rvtti's TargetTransformInfo in the place of the stock one.
#pragma once

#include <llvm/IR/PassManager.h>

namespace rvtti {

// Call once for a manager, after `PassBuilder::registerFunctionAnalyses` and before any pass runs.
// Stock's vectorizers get their own costs only when a pass manager runs them: that is how the
// replacement learns who is asking.
void interposeTti(llvm::FunctionAnalysisManager &);

// Does the same in every code generator that is set up from now on. `start` runs before each.
void interposeTtiInBackEnds(void (*start)());

} // namespace rvtti
