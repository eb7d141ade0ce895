// Code is vectorized for the usual values of what it gets from outside, and stays right for others.
// RUN: %clang --target=x86_64-linux -march=x86-64-v3 -O2 -c %s -o %t.o -ffreestanding \
// RUN:   -I%S/../Inputs -Rpass=rvtti-split-vectorize 2>&1 | FileCheck %s
// RUN: %same-output x86_64 -march=x86-64-v3 %s
// RUN: %same-output x86_64,aarch64 %s
#include "Inputs/kernels.h"
#include "bare.h"

typedef void Kernel(uint8_t *to, uint8_t *from, int first, int second);

// A branch that never changes. The sums of the trip before are carried along.
// CHECK-DAG: versions.c:[[@LINE+4]]:{{.*}} remark: vectorized a loop
KERNEL void switched(uint8_t *to, uint8_t *from, int count, int has_second) {
  int last = from[0] * 3 + from[200];
  EACH(i, count) {
    int next = from[i + 1] * 3 + from[i + 201];
    to[i] = (3 * last + next + 8) >> 4;
    if (has_second > 1)
      to[i + 200] = (last + 3 * next + 7) >> 4;
    last = next;
  }
}

// CHECK-DAG: versions.c:[[@LINE+2]]:{{.*}} remark: vectorized a loop over rows
KERNEL void copies_rows(uint8_t *to, uint8_t *from, int width, int height) {
  EACH(y, height) __builtin_memcpy(to + y * 40, from + y * 20, width);
}

// An edge filter for both directions, with the rows of a horizontal edge as vectors.
// CHECK-DAG: versions.c:[[@LINE+2]]:{{.*}} remark: vectorized a block
KERNEL void filters_edge(uint8_t *edge, uint8_t *limit, int across, int along) {
  int most = *limit;
  for (int i = 0; i < 16; i++, edge += along) {
    int above = edge[-across], below = edge[0], step = edge[-2 * across] - edge[across];
    step = clamp((4 * (below - above) + step + 4) >> 3, -most, most);
    edge[-across] = clamp(above + step, 0, 255);
    edge[0] = clamp(below - step, 0, 255);
  }
}

// LLVM moves the last store of both sides to where they meet.
// CHECK-DAG: versions.c:[[@LINE+4]]:{{.*}} remark: vectorized a block
// CHECK-DAG: versions.c:[[@LINE+5]]:{{.*}} remark: vectorized a block
KERNEL void shares_a_tail(uint8_t *to, uint8_t *from, int mode, int weight) {
  if (mode & 4) {
    _Pragma("unroll") EACH(i, 16) to[i] = (from[i] + from[i + 16] + 1) >> 1;
  } else {
    _Pragma("unroll") EACH(i, 16) to[i] = (from[i + 3] * (weight & 63) + 32) >> 6;
  }
}

// One pointer trails the other by a trip.
// CHECK-DAG: versions.c:[[@LINE+4]]:{{.*}} remark: vectorized a loop
KERNEL void doubles_a_row(uint8_t *to, uint8_t *from, int count, int last) {
  *to++ = *from;
  *to++ = *from;
  for (int value; count > 0 && (value = *from++ * 3, 1); count--) {
    *to++ = (value + from[-2] + 1) >> 2;
    *to++ = (value + from[0] + 2) >> 2;
  }
  *to++ = last;
  *to++ = *from;
}

static uint8_t output[2048], input[1024];

__attribute__((optnone)) int main(void) {
  Kernel *const kernels[] = {switched, copies_rows, filters_edge, shares_a_tail, doubles_a_row};
  static const int values[] = {0, 1, 2, 4, 8, 15, 16, 33};
  EACH(k, 5) EACH(first, 8) EACH(second, 8) {
    fill_randomly(input, sizeof input);
    fill_randomly(output, sizeof output);
    kernels[k](output + 100, input + 2, values[first], values[second]);
    print_bytes(output, sizeof output);
  }
  return 0;
}
