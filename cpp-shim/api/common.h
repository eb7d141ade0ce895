// Types shared by the shim's C API. Its functions start with `rvtti_`, its types with `Rvtti`.
#pragma once

#include <llvm-c/Types.h>
#include <llvm/Config/llvm-config.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The one test of LLVM's version. Rust sees the newest version's ways, whichever is underneath.
#define RVTTI_SINCE(major) (LLVM_VERSION_MAJOR >= (major))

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
