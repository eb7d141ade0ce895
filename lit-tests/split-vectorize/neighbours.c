// Loops whose trips take values from the trips before, and loops over records of a run-time size.
// RUN: %clang --target=x86_64-linux -march=x86-64-v3 -O3 -c %s -o %t.o -ffreestanding \
// RUN:   -I%S/../Inputs -Rpass=rvtti-split-vectorize 2>&1 | grep remark: \
// RUN:   | FileCheck %s --implicit-check-not=remark:
// RUN: %same-output x86_64 -march=x86-64-v3 %s
// RUN: %same-output x86_64,aarch64,riscv64 %s
#include "Inputs/kernels.h"
#include "bare.h"

typedef void Kernel(uint8_t *to, const uint8_t *from, int count, int other);

// CHECK-DAG: neighbours.c:[[@LINE+2]]:{{.*}} remark: vectorized a loop
KERNEL void sums_so_far(uint8_t *to, const uint8_t *from, int count, int sum) {
  EACH(i, count) to[i] = sum += from[i];
}

// CHECK-DAG: neighbours.c:[[@LINE+2]]:{{.*}} remark: vectorized a loop
KERNEL void sums_before(uint8_t *to, const uint8_t *from, int count, int sum) {
  EACH(i, count) to[i] = sum >> 2, sum += from[i];
}

// CHECK-DAG: neighbours.c:[[@LINE+2]]:{{.*}} remark: vectorized a loop
KERNEL void sums_in_memory(uint8_t *to, const uint8_t *from, int count, int unused) {
  EACH(i, count) to[i + 1] += to[i];
}

// Rounding makes this no sum.
KERNEL void decays(uint8_t *to, const uint8_t *from, int count, int sum) {
  EACH(i, count) to[i] = sum = (sum + from[i]) >> 1;
}

// LLVM loads each element once, and carries it through four trips.
// CHECK-DAG: neighbours.c:[[@LINE+3]]:{{.*}} remark: vectorized a loop
KERNEL void blurs(uint8_t *restrict to, const uint8_t *from, int count, int unused) {
  const uint8_t *at = from;
  EACH(i, count) to[i] = (at[0] + 4 * at[1] + 6 * at[2] + 4 * at[3] + at[4] + 8) >> 4, at++;
}

// Pixels are likely to have three or four bytes.
// CHECK-DAG: neighbours.c:[[@LINE+2]]:{{.*}} remark: vectorized a loop
KERNEL void greys(uint8_t *to, const uint8_t *from, int count, int size) {
  EACH(i, count) to[i] = (77 * from[0] + 150 * from[1] + 29 * from[2]) >> 8, from += size;
}

static uint8_t output[256], input[1024];

__attribute__((optnone)) int main(void) {
  Kernel *const kernels[] = {sums_so_far, sums_before, sums_in_memory, decays, blurs, greys};
  EACH(k, 6) EACH(count, 140) {
    fill_randomly(input, sizeof input);
    fill_randomly(output, sizeof output);
    kernels[k](output, input, count, count % 6);
    if (kernels[k] != blurs && kernels[k] != greys)
      kernels[k](output + count % 3, output + 1, count, -count);
    print_bytes(output, sizeof output);
  }
  return 0;
}
