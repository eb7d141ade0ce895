// Loops over rows of pixels get versions for the usual widths, and are right at every width.
// RUN: %clang -O3 --target=x86_64-linux -march=x86-64-v3 -ffreestanding -I%S/../Inputs -c %s \
// RUN:   -o %t.o -Rpass=rvtti-split-vectorize 2>&1 | grep 'over rows' | FileCheck %s
// RUN: %same-output x86_64 -march=x86-64-v3 %s
// RUN: %same-output x86_64,aarch64 %s
#include "Inputs/kernels.h"
#include "bare.h"

KERNEL void average(PLANE(uint8_t, to), PLANE(uint8_t, from), int width, int height) {
  // CHECK: rows.c:[[@LINE+1]]:{{.*}} widths 16, 8, 4
  BLOCK(height, width) AT(to) = (AT(to) + AT(from) + 1) >> 1;
}

KERNEL void weigh(PLANE(uint8_t, to), PLANE(uint8_t, from), int width, int height, int scale) {
  // CHECK: rows.c:[[@LINE+1]]:{{.*}} widths 16, 8, 4
  BLOCK(height, width) AT(to) = clamp((AT(from) * scale + 32) >> 6, 0, 255);
}

KERNEL int distance(PLANE(uint8_t, a), PLANE(uint8_t, b), int width, int height) {
  int sum = 0;
  // CHECK: rows.c:[[@LINE+1]]:{{.*}} widths 16, 8
  BLOCK(height, width) sum += __builtin_abs(AT(a) - AT(b));
  return sum;
}

KERNEL void backwards(PLANE(uint8_t, to), PLANE(uint8_t, from), long width, int height) {
  // CHECK: rows.c:[[@LINE+1]]:{{.*}} widths 16, 8
  EACH(y, height) for (long x = width; x-- > 0;) AT(to) = (AT(to) + AT(from) + 1) >> 1;
}

KERNEL void twice(uint8_t *to, uint8_t *from, int width, int height) {
  // CHECK: rows.c:[[@LINE+1]]:{{.*}} widths 16
  BLOCK(height, width) to[16 * y + x] = from[16 * y + x], to[16 * y + x + 4] = from[16 * y + x];
}

// CHECK-NOT: over rows
KERNEL void not_pixels(PLANE(uint32_t, to), PLANE(uint32_t, from), int width, int height) {
  BLOCK(height, width) AT(to) += AT(from);
}

KERNEL void triangle(PLANE(uint8_t, to), PLANE(uint8_t, from), int height) {
  BLOCK(height, y + 4) AT(to) = (AT(to) + AT(from) + 1) >> 1;
}

KERNEL void directed(PLANE(uint8_t, to), PLANE(uint8_t, from), int width, int height) {
  EACH(y, height) {
#pragma clang loop vectorize(disable)
    EACH(x, width) AT(to) = (AT(to) + AT(from) + 1) >> 1;
  }
}

static uint8_t image[768];

__attribute__((optnone)) int main(void) {
  static const int strides[] = {-20, 0, 4, 16, 40}, distances[] = {0, 1, -1, 8, 16, 40, -200};
  static const int scales[] = {0, 64, -128, 127, 128, -129, 40000};
  uint8_t *middle = image + 400;
  EACH(width, 19) EACH(height, 6) EACH(i, 5) EACH(j, 7) {
    int stride = strides[i];
    uint8_t *from = middle + distances[j];
    fill_randomly(middle - 40, 160);
    average(middle, stride, from, stride, width, height);
    print(distance(middle, stride, from, 24, width, height));
    weigh(middle, stride, from, stride, width, height, scales[(i + j) % 7]);
    backwards(middle, stride, from, stride, width, height);
    twice(middle, from, width, height);
    triangle(middle, stride, from, stride, height);
    print_bytes(image, sizeof image);
  }
  return 0;
}
