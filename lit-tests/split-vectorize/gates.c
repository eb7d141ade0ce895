// An edge filter skips groups of rows. Their accesses go elsewhere, so the rows need not exist.
// RUN: %clang --target=x86_64-linux -march=x86-64-v3 -O3 -DKERNELS_ONLY -ffreestanding -S %s -o - \
// RUN:   | FileCheck %s
// RUN: %clang -O3 %s -o %t && %t
// RUN: %clang -O3 -march=native %s -o %t && %t
#include "Inputs/kernels.h"

#define FILTER                                                                                     \
  (uint8_t *edge, long across, long along, const int8_t *limits) {                                 \
    EACH(group, 4) {                                                                               \
      int most = limits[group];                                                                    \
      if (most < 0)                                                                                \
        continue;                                                                                  \
      EACH(i, 4) {                                                                                 \
        uint8_t *at = edge + (4 * group + i) * along;                                              \
        int p1 = at[-2 * across], p0 = at[-across], q0 = at[0], q1 = at[across];                   \
        if (__builtin_abs(p0 - q0) < 90 && __builtin_abs(p1 - p0) < 70) {                          \
          int step = clamp((4 * (q0 - p0) + p1 - q1 + 4) >> 3, -most, most);                       \
          at[-across] = clamp(p0 + step, 0, 255);                                                  \
          at[0] = clamp(q0 - step, 0, 255);                                                        \
        }                                                                                          \
      }                                                                                            \
    }                                                                                              \
  }

// CHECK-LABEL: {{^}}filter:
// CHECK: rvtti.zeros
KERNEL void filter FILTER

#ifndef KERNELS_ONLY
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

    __attribute__((optnone)) static void reference FILTER

    int main(void) {
  // Each group of rows has a page.
  long page = sysconf(_SC_PAGESIZE), size = 4 * page;
  uint8_t *found = mmap(0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  uint8_t *expected = malloc(size);
  EACH(round, 512) {
    int8_t limits[4];
    int is_vertical = round & 16, is_calm = round & 32;
    long across = is_vertical ? 1 : 32, along = is_vertical ? page / 4 : 1;
    EACH(i, size) expected[i] = found[i] = is_calm ? rand() % 60 : rand();
    EACH(group, 4) limits[group] = round >> group & 1 ? -1 : rand() % 30;
    EACH(group, 4) if (is_vertical && limits[group] < 0) {
      mprotect(found + group * page, page, PROT_NONE);
    }
    filter(found + 64, across, along, limits);
    reference(expected + 64, across, along, limits);
    mprotect(found, size, PROT_READ | PROT_WRITE);
    if (memcmp(found, expected, size))
      return 1;
  }
  return 0;
}
#endif
