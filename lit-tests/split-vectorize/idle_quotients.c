// A division with unused lanes survives the back end.
// RUN: %clang --target=x86_64-linux -march=x86-64-v3 -O2 -ffreestanding -I%S/../Inputs -S %s -o - \
// RUN:   -emit-llvm | FileCheck %s
// RUN: %same-output x86_64 -march=x86-64-v3 %s
#include "Inputs/kernels.h"
#include "bare.h"

// CHECK: [[DIVIDEND:%.+]] = freeze <16 x i16>
// CHECK-NEXT: sdiv <16 x i16> [[DIVIDEND]],
KERNEL void lifts_or_fills(int16_t *to, uint8_t *from, int rows, int limit) {
  static const int16_t fills[8] = {1, 1, 1, 1, 1, 1, 1, 7};
  BLOCK(rows, 9) {
    if (from[y * 9 + x] < limit && from[y * 9 + x] != 0)
      to[(y - 1) * 9 + x] = to[y * 9 + x];
    else
      to[y * 9 + x] = fills[(x + 3 * y) & 7] / 2;
  }
}

__attribute__((optnone)) int main(void) {
  int16_t to[90];
  uint8_t from[81];
  EACH(rows, 10) {
    fill_randomly(to, sizeof to);
    fill_randomly(from, sizeof from);
    lifts_or_fills(to + 9, from, rows, 100);
    print_bytes(to, sizeof to);
  }
  return 0;
}
