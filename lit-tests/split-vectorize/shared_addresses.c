// A block is still vectorized when it shares its addresses with one that was before.
// RUN: %clang --target=x86_64-linux -march=x86-64-v3 -O3 -c %s -o %t.o -ffreestanding \
// RUN:   -I%S/../Inputs -Rpass=rvtti-split-vectorize 2>&1 | grep 'vectorized a block' | count 3
// RUN: %same-output x86_64,aarch64 %s
#include "Inputs/kernels.h"
#include "bare.h"

#define MIX _Pragma("unroll") BLOCK(2, 8) AT(to) = (AT(to) + AT(from) + 1) >> 1

KERNEL void thrice(PLANE(uint8_t, to), PLANE(uint8_t, from)) {
  MIX;
  print_bytes(to, 64);
  MIX;
  print_bytes(to, 64);
  MIX;
}

__attribute__((optnone)) int main(void) {
  uint8_t bytes[256];
  EACH(distance, 60) {
    fill_randomly(bytes, sizeof bytes);
    thrice(bytes + 20, 16, bytes + distance, 24);
    print_bytes(bytes, sizeof bytes);
  }
  return 0;
}
