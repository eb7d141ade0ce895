// An address in the tail that two branches share must not move into one of them.
// RUN: %clang --target=x86_64-linux -march=x86-64-v3 -O3 -c %s -o %t.o -ffreestanding \
// RUN:   -Xclang -llvm-verify-each -I%S/../Inputs -Rpass=rvtti-split-vectorize 2>&1 \
// RUN:   | grep 'vectorized a block' | count 2
// RUN: %same-output x86_64,aarch64 %s
#include "Inputs/kernels.h"
#include "bare.h"

KERNEL void scale(uint8_t *to, uint8_t *from, int mode) {
  int last;
  if (mode & 4) {
    _Pragma("unroll") EACH(i, 15) to[i] = (from[i] + from[i + 16] + 1) >> 1;
    last = (from[15] + from[31] + 1) >> 1;
  } else {
    _Pragma("unroll") EACH(i, 15) to[i] = from[i + 3] * 3;
    last = from[18] * 3;
  }
  to[15] = last;
  print_bytes(to + 15, 1);
}

__attribute__((optnone)) int main(void) {
  uint8_t bytes[128];
  EACH(mode, 8) {
    fill_randomly(bytes, sizeof bytes);
    scale(bytes, bytes + 64, mode);
    print_bytes(bytes, sizeof bytes);
  }
  return 0;
}
