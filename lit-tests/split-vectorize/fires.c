// Each shape is vectorized, at -O2 too, and the result is right on every kind of target.
// DEFINE: %{check} = -w -ffp-contract=off -ffreestanding -I%S/../Inputs -c %s -o %t.o \
// DEFINE:   -fsave-optimization-record -foptimization-record-passes=rvtti-split-vectorize \
// DEFINE:   && sed -n '/^--- !Passed/,/^Function/p' %t.opt.yaml | FileCheck %s
// RUN: %clang -O3 --target=x86_64-linux -march=x86-64-v3 %{check}
// RUN: %clang -O2 --target=x86_64-linux -march=x86-64-v3 %{check}
// RUN: %same-output x86_64 -march=x86-64-v3 -ffp-contract=off %s
// RUN: %same-output x86_64,aarch64 -ffp-contract=off %s
// RUN: %same-output armv7 -mcpu=cortex-a15 -ffp-contract=off %s
#include "Inputs/kernels.h"
#include "bare.h"

// CHECK: Function: store_chain
KERNEL void store_chain(float *to, const float *a, const float *b) {
  EACH(i, 16) to[i] = a[i] * b[i] + a[i];
}

// The stores are far apart, so only the loads lie side by side.
// CHECK: Function: load_chain
KERNEL void load_chain(float *to, int stride, const float *a, const float *b) {
  EACH(i, 8) to[i * stride] = (a[i] * b[i] + a[i]) / (b[i] * b[i] + 3) * (a[i] - b[i]);
}

// CHECK: Function: reduction
KERNEL int reduction(PLANE(uint8_t, a), PLANE(uint8_t, b)) {
  int sum = 0;
  BLOCK(4, 8) sum += (AT(a) - AT(b)) * (AT(a) - AT(b));
  return sum;
}

typedef int16_t Words __attribute__((vector_size(16)));

// CHECK: Function: vector_build
KERNEL Words vector_build(const int16_t *a, const int16_t *b) {
  Words result = {0};
  EACH(i, 8) result[i] = (a[2 * i] * b[2 * i] + a[2 * i + 1] * b[2 * i + 1]) >> 16;
  return result;
}

// CHECK: Function: butterflies
KERNEL void butterflies(int32_t *to, const int32_t *from) {
  EACH(i, 8) {
    int32_t a = from[2 * i], b = from[2 * i + 1];
    to[2 * i] = a + b, to[2 * i + 1] = a - b;
  }
}

// CHECK: Function: transpose
KERNEL void transpose(int16_t *to, const int16_t *from) {
  BLOCK(8, 8) to[8 * x + y] = from[8 * y + x];
}

// CHECK: Function: twelve_wide
KERNEL void twelve_wide(PLANE(uint8_t, to), PLANE(uint8_t, a)) {
  BLOCK(4, 12) AT(to) = (AT(to) + AT(a) + 1) >> 1;
}

// CHECK: Function: seven_wide
KERNEL void seven_wide(float *to, const float *a, const float *b) {
  EACH(i, 7) to[i] = (a[i] + b[i]) * (a[i] - b[i]) + b[i];
}

// CHECK: Function: both_sides
KERNEL void both_sides(int16_t *to, const int16_t *a, const int16_t *b) {
  _Pragma("unroll") EACH(i, 16) {
    int value = a[i], other = b[i];
    if (value > 0)
      to[i] = (value + 7) * other >> 16;
    else
      to[i] = -((7 - value) * other >> 16);
  }
}

// CHECK: Name: Loop
// CHECK: Function: counted
KERNEL void counted(uint8_t *to, const uint8_t *from, int count) {
  EACH(i, count) to[i] = (from[i] + 2 * from[i + 1] + from[i + 2] + 2) >> 2;
}

// CHECK: Name: Reduction
// CHECK: Function: counted_sums
KERNEL uint32_t counted_sums(const uint8_t *from, int count) {
  uint32_t sum = 1, sum_of_sums = 0;
  EACH(i, count) sum += from[i], sum_of_sums += sum;
  return sum ^ sum_of_sums << 8;
}

static union {
  uint8_t bytes[1024];
  int16_t words[512];
  int32_t ints[256];
} data;
static float floats[128];

__attribute__((optnone)) int main(void) {
  EACH(round, 100) {
    fill_randomly(&data, sizeof data);
    EACH(i, 128) floats[i] = (int8_t)data.bytes[i] / 8.0f;
    store_chain(floats, floats + round, floats + 20);
    load_chain(floats + 40, round % 5 - 2, floats + round, floats + 100);
    seven_wide(floats + 60, floats + round, floats + 30);
    print_bytes(floats + 30, 40 * sizeof(float));
    print(reduction(data.bytes, round, data.bytes + 500, -round));
    Words built = vector_build(data.words, data.words + 100);
    print_bytes(&built, sizeof built);
    both_sides(data.words + 50, data.words + round, data.words + 300);
    transpose(data.words + 80, data.words + 2 * round);
    twelve_wide(data.bytes + 400, 20, data.bytes + 350 + round, round % 40);
    counted(data.bytes + 600, data.bytes + (round % 2 ? 0 : 550 + round), 2 * round + round % 3);
    print(counted_sums(data.bytes, 3 * round));
    print_bytes(&data, sizeof data);
    EACH(i, 128) data.ints[i] >>= 10;
    butterflies(data.ints + 50, data.ints + round);
    print_bytes(&data, sizeof data);
  }
}
