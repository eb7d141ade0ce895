// Optimization remarks.
#pragma once

#include "common.h"

typedef enum { RvttiRemarkPassed, RvttiRemarkMissed } RvttiRemarkKind;

// Whether anything listens to remarks of this pass.
RVTTI_API bool rvtti_remarks_enabled(LLVMValueRef instruction, const char *pass);

// `pass` must live as long as the process.
RVTTI_API void rvtti_remark(RvttiRemarkKind, LLVMValueRef instruction, const char *pass,
                            RvttiText name, RvttiText message);
