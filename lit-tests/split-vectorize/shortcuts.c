// A shortcut for zeros is dropped if the general formula gives the same, and kept if not.
// RUN: %clang --target=x86_64-linux -march=x86-64-v3 -O3 -ffreestanding -I%S/../Inputs -S %s -o - \
// RUN:   | FileCheck %s
// RUN: %same-output x86_64 -march=x86-64-v3 %s
// RUN: %same-output x86_64,aarch64 %s
#include "Inputs/kernels.h"
#include "bare.h"

#define COLUMNS(name, rounding)                                                                    \
  KERNEL void name(int *restrict to, const int16_t *from) {                                        \
    EACH(x, 8) {                                                                                   \
      int a = from[x], b = from[8 + x], c = from[16 + x], d = from[24 + x];                        \
      if (!b && !c && !d) {                                                                        \
        EACH(y, 4) to[8 * y + x] = a * 4;                                                          \
        continue;                                                                                  \
      }                                                                                            \
      int even[] = {(a + c) * 1024 + rounding, (a - c) * 1024 + rounding};                         \
      int odd[] = {b * 1338 + d * 554, b * 554 - d * 1338};                                        \
      EACH(y, 2) {                                                                                 \
        to[8 * y + x] = (even[y] + odd[y]) >> 8;                                                   \
        to[8 * (3 - y) + x] = (even[y] - odd[y]) >> 8;                                             \
      }                                                                                            \
    }                                                                                              \
  }

// CHECK-LABEL: {{^}}agrees:
// CHECK-NOT: vpcmpeq
// CHECK: vpmaddwd
// CHECK-NOT: vpcmpeq
COLUMNS(agrees, 128)

// CHECK-LABEL: {{^}}differs:
// CHECK: vpcmpeq
COLUMNS(differs, 256)

__attribute__((optnone)) int main(void) {
  int16_t from[32];
  int to[2][32];
  EACH(round, 100) {
    fill_randomly(from, sizeof from);
    EACH(i, 32) from[i] *= (next_random() >> 8) % 3 == 0;
    agrees(to[0], from);
    differs(to[1], from);
    print_bytes(to, sizeof to);
  }
  return 0;
}
