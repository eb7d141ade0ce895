// The CPU features that a program can test at run time.
#pragma once

#include "common.h"

enum RvttiCpuFeatureLimits { RvttiCpuFeatureLimit = 128 };

// One bit of the run-time library's feature set.
typedef struct {
  RvttiText name; // As in `target-features`, without the sign. Lives as long as the process.
  unsigned bit;
  uint64_t implied[RvttiCpuFeatureLimit / 64];
  bool names_versions; // Whether a function version can ask for it.
} RvttiCpuFeature;

// Each fills an array of RvttiCpuFeatureLimit entries, and returns how many it used.
RVTTI_API size_t rvtti_x86_cpu_features(RvttiCpuFeature *);
RVTTI_API size_t rvtti_aarch64_cpu_features(RvttiCpuFeature *);
RVTTI_API size_t rvtti_riscv_cpu_features(RvttiCpuFeature *);
