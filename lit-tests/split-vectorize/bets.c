// Wide inputs get a second plan for small values, and results are right on both sides of its test.
// RUN: %clang -O3 --target=x86_64-linux -march=x86-64-v3 -ffreestanding -I%S/../Inputs -c %s \
// RUN:   -o %t.o -Rpass=rvtti-split-vectorize 2>&1 | grep 'for small inputs' | FileCheck %s
// RUN: %same-output x86_64 -march=x86-64-v3 %s
// RUN: %same-output x86_64,aarch64 %s
#include "Inputs/kernels.h"
#include "bare.h"

KERNEL void weigh(uint8_t *restrict to, const uint8_t *from, int scale) {
  // CHECK: bets.c:[[@LINE+1]]:
  EACH(i, 32) to[i] = clamp((int)(from[i] * (unsigned)scale + 32) >> 6, 0, 255);
}

KERNEL void rotate(int16_t *restrict to, const int32_t *from) {
  EACH(i, 16) {
    // CHECK: bets.c:[[@LINE+1]]:
    int64_t a = from[i], b = from[16 + i];
    to[i] = (a * 2217 + b * 5352 + 2048) >> 12;
    to[16 + i] = (b * 2217 - a * 5352 + 65536) >> 17;
  }
}

// CHECK-NOT: bets.c
// Only the low bits count, so there is nothing to bet on.
KERNEL void wraps(int16_t *restrict to, const int16_t *a, const int16_t *b) {
  EACH(i, 16) to[i] = a[i] * 2217 + b[i] * 5352;
}

// Code that looks at the top bits was written for large values.
KERNEL void hashes(uint32_t *restrict to, const uint32_t *a) {
  EACH(i, 16) to[i] = (a[i] ^ a[i] >> 24) * 2217;
}

__attribute__((optnone)) int main(void) {
  int32_t words[32];
  _Alignas(2) uint8_t bytes[96];
  // One value, or all, lie just inside or outside a power of two.
  EACH(bits, 18) EACH(side, 4) EACH(place, 40) {
    int edge = (side & 1 ? -1 : 1) * (1 << bits) - side / 2;
    EACH(i, 32) words[i] = i == place ? edge : (int32_t)next_random() >> 24;
    EACH(i, place / 32 * 32) words[i] = next_random() & 256 ? edge : ~edge;
    fill_randomly(bytes, sizeof bytes);
    weigh(bytes + 64, bytes, edge);
    rotate((int16_t *)bytes, words);
    print_bytes(bytes, sizeof bytes);
  }
  return 0;
}
