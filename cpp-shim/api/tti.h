// The questions that the replacement TTI puts to Rust.
#pragma once

#include "common.h"

typedef enum { RvttiAbsent, RvttiNumber, RvttiName, RvttiType, RvttiList } RvttiWordTag;

// One argument of a hook. `data` is text, an LLVMTypeRef or ints; `number` is then its length.
typedef struct {
  RvttiWordTag tag;
  int64_t number;
  const void *data;
} RvttiWord;

// A hook's result. An invalid cost and an empty optional are not `present`.
typedef struct {
  bool present;
  int64_t number;
} RvttiAnswer;

typedef struct {
  unsigned hook;
  bool in_vectorizer;
  RvttiAnswer stock;
  RvttiAnswer inherited; // Stock's, moved by what we changed in the hooks that it is built on.
  const RvttiWord *words;
  size_t word_count;
} RvttiQuestion;

typedef enum { RvttiNever, RvttiInVectorizers, RvttiAlways } RvttiInterest;

// Who answers for one function. Both pointers live as long as the process; null means nobody.
typedef struct {
  const void *answerer;
  const uint8_t *interest; // An RvttiInterest for each hook.
} RvttiAnswerer;

typedef struct {
  RvttiAnswerer (*answerer_for)(LLVMValueRef function, bool in_back_end);
  RvttiAnswer (*answer)(const void *answerer, const RvttiQuestion *);
  // The last pass pipeline has ended. Another may follow.
  void (*idle)(void);
} RvttiTtiCallbacks;

// Call once.
RVTTI_API void rvtti_set_tti_callbacks(RvttiTtiCallbacks);

// The numbers of instruction opcodes and of intrinsics are from 1 to one less than these.
RVTTI_API unsigned rvtti_opcode_end(void);
RVTTI_API unsigned rvtti_intrinsic_end(void);
RVTTI_API RvttiText rvtti_opcode_name(unsigned opcode);
