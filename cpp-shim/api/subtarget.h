// A CPU's features and scheduling model, without a code generator.
#pragma once

#include "common.h"

// An llvm::MCSubtargetInfo with its instructions. It is never freed.
typedef struct RvttiSubtarget RvttiSubtarget;

enum { RvttiMostResources = 128 };

// What one instruction takes.
typedef struct {
  unsigned latency;
  // For each resource, the cycles that it is busy, divided by its units. 0 is the issue width.
  double pressure[RvttiMostResources];
} RvttiUsage;

// Null if the host lacks the target or the CPU.
RVTTI_API const RvttiSubtarget *rvtti_subtarget(RvttiText triple, RvttiText cpu,
                                                RvttiText features);

RVTTI_API bool rvtti_subtarget_has(const RvttiSubtarget *, RvttiText feature);

// False if the model does not describe the opcode.
RVTTI_API bool rvtti_subtarget_usage(const RvttiSubtarget *, RvttiText opcode, RvttiUsage *);
