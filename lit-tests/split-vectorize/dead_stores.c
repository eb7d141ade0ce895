// A conditional load is read by no lane that is off, also where its only store is overwritten.
// RUN: %clang -O2 %s -o %t && %t
// RUN: %clang -O2 -march=native %s -o %t && %t
#include "Inputs/kernels.h"
#include <sys/mman.h>
#include <unistd.h>

KERNEL void overwrites(uint8_t *to, uint8_t (*from)[3]) {
  BLOCK(8, 8) _Pragma("unroll") EACH(channel, 3) {
    if (from[y * 32 + x][channel])
      to[y * 8 + x] = 1, to[y * 8 + x] = from[y * 32 + x + 1][channel];
    to[y * 8 + x] = from[y * 32 + x][channel];
  }
}

int main(void) {
  long page = sysconf(_SC_PAGESIZE), size = 3 * (7 * 32 + 8);
  uint8_t *pages = mmap(0, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  uint8_t to[64], (*from)[3] = (void *)(pages + page - size);
  mprotect(pages + page, page, PROT_NONE);
  BLOCK(8, 7) from[y * 32 + x][2] = x + y;
  overwrites(to, from);
  BLOCK(8, 8) if (to[y * 8 + x] != from[y * 32 + x][2]) return 1;
  return 0;
}
