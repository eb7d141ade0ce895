// The plugin's entry point, and the places where Rust can add passes.
#pragma once

#include "common.h"

typedef enum {
  RvttiEarlySimplification,
  RvttiVectorizerStart,
  RvttiOptimizerLast,
  RvttiFullLtoEarly,
  RvttiFullLtoLast,
} RvttiPoint;

// The default pipeline that is being built.
typedef struct {
  unsigned speed_level;
  unsigned size_level;
  bool before_link;
  bool before_thin_link;
  bool slp_vectorize;
  bool loop_vectorize;
} RvttiPipeline;

// A function or module pass manager that is being filled.
typedef struct RvttiPassList RvttiPassList;

// A Rust pass. Exactly one of the `run` functions is set; it returns whether the IR changed.
typedef struct {
  RvttiText name; // Lives as long as the process, as does `data`.
  const void *data;
  RvttiPipeline pipeline;
  bool (*run_on_function)(const void *data, RvttiPipeline, LLVMValueRef, RvttiAnalyses *);
  bool (*run_on_module)(const void *data, RvttiPipeline, LLVMModuleRef, RvttiAnalyses *);
} RvttiPass;

typedef struct {
  // Reads the settings; gives the reason to stop the compile, or empty text.
  RvttiText (*start)(void);
  // Adds the passes that belong at one point of a default pipeline.
  void (*extend)(RvttiPoint, RvttiPipeline, RvttiPassList *);
  // Adds the pass of this name; false if there is none.
  bool (*parse)(RvttiText name, RvttiPassList *);
} RvttiCallbacks;

// Mirrors llvm::PassPluginLibraryInfo.
typedef struct {
  uint32_t api_version;
  const char *name;
  const char *version;
  const void *register_callbacks;
#if RVTTI_SINCE(22)
  const void *pre_codegen;
#endif
} RvttiPluginInfo;

// Ends the host with an error message. Safe in a host of any version.
RVTTI_API void rvtti_stop(RvttiText cause);

// Call once.
RVTTI_API void rvtti_set_callbacks(RvttiCallbacks);

RVTTI_API RvttiPluginInfo rvtti_plugin_info(const char *version);

// False if a module pass is offered to a list of function passes.
RVTTI_API bool rvtti_add_pass(RvttiPassList *, RvttiPass);
