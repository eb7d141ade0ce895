// Lanes that are left out of a shuffle, and bytes that the source does not read, may be poison. The
// checker refuses a plan in which they share a wider lane with what is wanted.
// RUN: %clang -O3 --target=x86_64-linux -march=x86-64-v3 -ffreestanding -I%S/../Inputs -c %s \
// RUN:   -o %t.o -Rpass=rvtti-split -Rpass-missed=rvtti-split 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not='could not confirm'
// RUN: %same-output x86_64 -march=x86-64-v3 %s
// CHECK: remark: vectorized
#include "Inputs/kernels.h"
#include "bare.h"

KERNEL void spread(uint8_t *restrict to, const uint8_t *from, size_t count, int scale) {
  for (size_t i = 0; i < count; i++) {
    int mixed = (scale * to[i] + from[i] * (64 - to[i]) + 32) >> 6;
    uint64_t word = (uint64_t)(int16_t)mixed * 0x0123456789abcdef;
    EACH(byte, 8) to[8 * i + 7 - byte] = word >> 8 * byte;
  }
}

__attribute__((optnone)) int main(void) {
  uint8_t bytes[160];
  int words[80];
  EACH(count, 40) {
    fill_randomly(bytes, sizeof bytes);
    fill_randomly(words, sizeof words);
    spread((uint8_t *)words, bytes, count / 2, count);
    print_bytes(words, sizeof words);
  }
  return 0;
}
