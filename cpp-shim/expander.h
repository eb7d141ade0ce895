// Turns scalar evolution's formulas into instructions.
#pragma once

#include "support.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

namespace rvtti {

inline llvm::SCEVExpander expanderFor(llvm::ScalarEvolution &evolution,
                                      [[maybe_unused]] llvm::Loop *loop) {
#if RVTTI_SINCE(22)
  return llvm::SCEVExpander(evolution, "", /*PreserveLCSSA=*/false);
#else
  const llvm::DataLayout &layout = loop->getHeader()->getDataLayout();
  return llvm::SCEVExpander(evolution, layout, "", /*PreserveLCSSA=*/false);
#endif
}

} // namespace rvtti
