// A constant table that clips its index, or takes its magnitude, is that arithmetic.
// RUN: %clang --target=x86_64-linux -march=x86-64-v3 -O3 -c %s -o %t.o -ffreestanding \
// RUN:   -I%S/../Inputs -Rpass=rvtti-split-vectorize 2>&1 | grep remark: \
// RUN:   | FileCheck %s --implicit-check-not=remark:
// RUN: %same-output x86_64 -march=x86-64-v3 %s
// RUN: %same-output x86_64,aarch64 %s
#include "Inputs/kernels.h"
#include "bare.h"

#define FOUR(f, i) f(i), f(i + 1), f(i + 2), f(i + 3)
#define SIXTEEN(f, i) FOUR(f, i), FOUR(f, i + 4), FOUR(f, i + 8), FOUR(f, i + 12)
#define TABLE(f) {SIXTEEN(f, -32), SIXTEEN(f, -16), SIXTEEN(f, 0), SIXTEEN(f, 16)}
#define CLIP(i) (i < -9 ? -9 : i > 12 ? 12 : i)
#define MAGNITUDE(i) (i < 0 ? -(i) : i)
#define DENTED(i) (i == 30 ? 11 : CLIP(i))

static const int8_t clips[] = TABLE(CLIP), magnitudes[] = TABLE(MAGNITUDE), dents[] = TABLE(DENTED);
int8_t variables[] = TABLE(CLIP);

#define LOOKS_UP(table)                                                                            \
  KERNEL void through_##table(int8_t *to, const uint8_t *a, const uint8_t *b) {                    \
    _Pragma("unroll") EACH(i, 16) to[i] = (table + 32)[(a[i] - b[i]) >> 3];                        \
  }

// CHECK: tables.c:[[@LINE+1]]:{{.*}} remark: vectorized a block
LOOKS_UP(clips)
// CHECK: tables.c:[[@LINE+1]]:{{.*}} remark: vectorized a block
LOOKS_UP(magnitudes)
LOOKS_UP(dents)
LOOKS_UP(variables)

__attribute__((optnone)) int main(void) {
  uint8_t a[16], b[16];
  int8_t to[4][16];
  EACH(first, 512) {
    EACH(i, 16) a[i] = first + i, b[i] = first < 256 ? 0 : 255;
    through_clips(to[0], a, b), through_magnitudes(to[1], a, b);
    through_dents(to[2], a, b), through_variables(to[3], a, b);
    print_bytes(to, sizeof to);
  }
  return 0;
}
