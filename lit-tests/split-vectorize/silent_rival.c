// Stock's passes get no wish for remarks while they run on a copy, and the user's wish outlives
// that.
// RUN: %clang --target=x86_64-linux -march=icelake-server -mprefer-vector-width=512 -O3 -c %s \
// RUN:   -o %t.o -ffreestanding -Rpass=rvtti -Rpass-missed=slp -foptimization-record-file=%t.yaml \
// RUN:   2>&1 | FileCheck %s --implicit-check-not='<unknown>'
// RUN: FileCheck %s --check-prefix=RECORD --implicit-check-not="Function: {{ *}}''" < %t.yaml
// CHECK: remark: vectorized a block
// RECORD: Pass: rvtti-split-vectorize
#include "Inputs/kernels.h"

// SLP in LLVM 22 crashes while it says why it does not take a copy of this sum.
uint16_t sums_transform(uint16_t *d, uint16_t *a, int16_t *b, int stride) {
  int16_t t[4][4];
  uint16_t sum = 0;
  BLOCK(4, 4) t[y][x] = b[y * 4 + x] * d[y * 4 + x] - a[y * stride + x] * b[y * 4 + x + 1];
  EACH(i, 4) {
    int s0 = t[i][0] + t[i][3], d0 = t[i][0] - t[i][3];
    int s1 = t[i][1] + t[i][2], d1 = t[i][1] - t[i][2];
    t[i][0] = 2 * s0 + d0, t[i][1] = s0 - 2 * d0, t[i][2] = s1 + d1, t[i][3] = s1 - d1;
  }
  EACH(i, 4) {
    int s0 = t[0][i] + t[2][i], d0 = t[0][i] - t[2][i];
    int s1 = t[1][i] + t[3][i], d1 = t[1][i] - t[3][i];
    t[0][i] = s0, t[1][i] = s1, t[2][i] = d0, t[3][i] = d1;
  }
  BLOCK(4, 4) sum += t[y][x];
  return sum;
}
