// Code that is mostly lookups in a table is given up at once, with the reason.
// RUN: %clang --target=x86_64-linux -march=x86-64-v3 -O3 -c %s -o %t.o -ffreestanding \
// RUN:   -Rpass=rvtti-split-vectorize -Rpass-missed=rvtti-split-vectorize 2>&1 | FileCheck %s
#include "Inputs/kernels.h"

// CHECK: lookups.c:[[@LINE+2]]:{{.*}} not vectorized: most of its accesses look up a table
void recolour(uint8_t *to, const uint8_t *from, const uint8_t *table) {
  _Pragma("unroll") EACH(i, 16) to[i] = table[from[i]];
}

// CHECK: lookups.c:[[@LINE+2]]:{{.*}} remark: vectorized a block
void weigh(uint8_t *to, const uint8_t *from, const uint8_t *table, const uint8_t *row) {
  _Pragma("unroll") EACH(i, 16) to[i] = from[i] * table[16 * *row + i] >> 8;
}
