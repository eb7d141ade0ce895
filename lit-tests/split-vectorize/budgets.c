// A function that spends a budget gets a remark, and is still right.
// RUN: clang -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o - \
// RUN:   | %opt -passes=sroa,rvtti-split-vectorize -pass-remarks-missed=rvtti -o %t.bc 2>&1 \
// RUN:   | FileCheck %s
// RUN: clang -w -I%S/../Inputs -DMAIN %s %S/../Inputs/bare.c %t.bc -o %t && %t > %t.found
// RUN: clang -w -I%S/../Inputs -DMAIN -DBOTH %s %S/../Inputs/bare.c -o %t && %t | diff - %t.found
#define FOUR(what, i) what(4 * (i)) what(4 * (i) + 1) what(4 * (i) + 2) what(4 * (i) + 3)
#define SIXTEEN(what, i)                                                                           \
  FOUR(what, 4 * (i)) FOUR(what, 4 * (i) + 1) FOUR(what, 4 * (i) + 2) FOUR(what, 4 * (i) + 3)
#define SOME(what, i)                                                                              \
  SIXTEEN(what, i) SIXTEEN(what, i + 1) SIXTEEN(what, i + 2) SIXTEEN(what, i + 3)
#define MANY(what) SOME(what, 0) SOME(what, 4) SOME(what, 8) SOME(what, 12)

typedef unsigned char Byte;
void branches(Byte *to, Byte *from), blocks(Byte *to, Byte *from);

#if !defined(MAIN) || defined(BOTH)
// CHECK: only short regions are tried from here on
#define BRANCH(i)                                                                                  \
  if (from[i] > 99)                                                                                \
    to[2 * (i)] = from[i] / (from[i + 1] | 1), to[0] /= from[i];
void branches(Byte *to, Byte *from){MANY(BRANCH)}

// CHECK: the rest is left as it is, after 200 rewrites
#define BLOCK(i)                                                                                   \
  for (int x = 0; x < 16; x++)                                                                     \
    to[i + x] = (to[i + x] + from[x] + 1) >> 1;                                                    \
  __asm__ volatile("");
void blocks(Byte *to, Byte *from) {
  MANY(BLOCK)
}
#endif

#ifdef MAIN
#include "bare.h"

int main(void) {
  Byte bytes[600];
  fill_randomly(bytes, sizeof bytes);
  branches(bytes, bytes + 300);
  blocks(bytes, bytes + 300);
  print_bytes(bytes, sizeof bytes);
}
#endif
