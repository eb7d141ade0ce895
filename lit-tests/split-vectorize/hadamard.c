// A Hadamard transform whose outputs are only summed is rebuilt in the order that suits the lanes,
// and its last butterflies become maxima.
// RUN: %clang --target=x86_64-linux -march=x86-64-v3 -O3 -ffreestanding -I%S/../Inputs -S %s -o - \
// RUN:   | FileCheck %s
// RUN: %same-output x86_64 -march=x86-64-v3 %s
// RUN: %same-output x86_64,aarch64,riscv64 %s
#include "Inputs/kernels.h"
#include "bare.h"

#define TRANSFORM(to, a, b, c, d, weight)                                                          \
  {                                                                                                \
    int s0 = (a) + (b), d0 = (a) - (b), s1 = (c) + (d), d1 = (c) - (d);                            \
    to[0] = s0 + s1, to[1] = s0 - s1, to[2] = weight * d0 + d1, to[3] = d0 - weight * d1;          \
  }
#define ERROR(i) (a[y * a_stride + x + i] - b[y * b_stride + x + i])
#define COST(name, weight)                                                                         \
  KERNEL int name(PLANE(const uint8_t, a), PLANE(const uint8_t, b)) {                              \
    int total = 0, rows[4][4], column[4];                                                          \
    _Pragma("unroll") for (int x = 0; x < 16; x += 4) {                                            \
      EACH(y, 4) TRANSFORM(rows[y], ERROR(0), ERROR(1), ERROR(2), ERROR(3), weight);               \
      EACH(i, 4) {                                                                                 \
        TRANSFORM(column, rows[0][i], rows[1][i], rows[2][i], rows[3][i], weight);                 \
        EACH(j, 4) total += __builtin_abs(column[j]);                                              \
      }                                                                                            \
    }                                                                                              \
    return total;                                                                                  \
  }

// CHECK-LABEL: {{^}}hadamard:
// CHECK: vpmax{{[su]}}w
COST(hadamard, 1)

// CHECK-LABEL: {{^}}cosine:
// CHECK-NOT: vpmax
// CHECK: .Lfunc_end
COST(cosine, 2)

__attribute__((optnone)) int main(void) {
  uint8_t a[80], b[80];
  EACH(round, 200) {
    fill_randomly(a, sizeof a);
    fill_randomly(b, sizeof b);
    // The largest differences come as close to overflow as any.
    EACH(i, round % 2 * 80) b[i] = ~(a[i] = round & 2 || a[i] & 1 ? 255 : 0);
    print(hadamard(a, 16, b, 20));
    print(cosine(a, 16, b, 20));
  }
  return 0;
}
