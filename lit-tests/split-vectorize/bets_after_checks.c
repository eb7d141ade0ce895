// A bet's test reads memory, so it must wait for the tests that say that the memory is there.
// RUN: %clang -O3 -march=x86-64-v3 %s -o %t -Rpass=rvtti-split-vectorize 2>&1 | FileCheck %s
// RUN: qemu-x86_64 -cpu max %t
#include "Inputs/kernels.h"
#include <stdlib.h>

KERNEL void checked(uint8_t *restrict to, const uint8_t *from, const int *scales, int count) {
  if (count < 1)
    exit(0);
  // CHECK: for small inputs
  EACH(i, 32) to[i] = clamp((from[i] * *scales + 32) >> 6, 0, 255);
}

KERNEL void rows(uint8_t *to, int to_stride, const int16_t *scales, int width, int height) {
  // CHECK: over rows
  BLOCK(height, width) AT(to) = clamp((AT(to) * *scales + 32) >> 6, 0, 255);
}

__attribute__((optnone)) int main(void) {
  static uint8_t bytes[64];
  rows(bytes, 16, NULL, 0, 4);
  checked(bytes, bytes + 32, NULL, 0);
  return 1;
}
