// Types shared by the shim's C API. Its functions start with `rvtti_`, its types with `Rvtti`.
#pragma once

#include <llvm-c/Types.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define RVTTI_API extern "C"
#else
#define RVTTI_API
#endif

// Borrowed text, not terminated.
typedef struct {
  const char *data;
  size_t size;
} RvttiText;

// An llvm::FunctionAnalysisManager.
typedef struct RvttiAnalyses RvttiAnalyses;
