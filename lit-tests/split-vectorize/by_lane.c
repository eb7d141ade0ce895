// Conditional loads and stores touch only the lanes that the source does, with or without masks.
// DEFINE: %{remarks} = -O3 -c %s -o %t.o -ffreestanding -DKERNELS_ONLY -Rpass=rvtti-split-vectorize
// RUN: %clang --target=x86_64-linux -march=x86-64-v3 %{remarks} 2>&1 | FileCheck %s
// RUN: %clang -O3 %s -o %t && %t
// RUN: %clang -O3 -march=native %s -o %t && %t
//
// Tagged memory may fault within a page, so nothing is read ahead there.
// RUN: %clang --target=aarch64-linux -O3 -S -emit-llvm %s -o - -ffreestanding -DKERNELS_ONLY \
// RUN:   | not grep 'call .* asm'
#include "Inputs/kernels.h"

typedef void Kernel(uint8_t *to, const uint8_t *from, const uint8_t *wanted, int count);
#define MIX (from[i] * 5 + from[i + 1] * 3 + wanted[i]) >> 3

// CHECK: by_lane.c:[[@LINE+2]]:{{.*}} remark: vectorized a loop
KERNEL void stores_some(uint8_t *to, const uint8_t *from, const uint8_t *wanted, int count) {
  EACH(i, count) if (wanted[i]) to[i] = MIX;
}

// CHECK: by_lane.c:[[@LINE+2]]:{{.*}} remark: vectorized a block
KERNEL void loads_some(uint8_t *to, const uint8_t *from, const uint8_t *wanted, int count) {
  _Pragma("unroll") EACH(i, 16) to[i] = wanted[i] ? MIX : 0;
}

// The weights come first in a struct whose other member is always read.
// CHECK: by_lane.c:{{.*}} remark: vectorized a block, behind a run-time test
KERNEL void weighs_some(uint16_t *restrict to, const uint16_t *table) {
  _Pragma("unroll") EACH(i, 16) to[i] = table[16 + i] > 99 ? table[16 + i] * table[i] >> 3 : 7;
}

#ifndef KERNELS_ONLY
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// The last `usable` bytes ahead of a page with the given protection.
static uint8_t *ahead_of(int protection, int usable) {
  long page = sysconf(_SC_PAGESIZE);
  uint8_t *pages = mmap(0, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  EACH(i, page) pages[i] = i * 37;
  mprotect(pages + page, page, protection);
  return pages + page - usable;
}

// Only the first `usable` lanes may be wanted; every `gap`th of them is.
__attribute__((optnone)) static int fails(Kernel *kernel, int count, int usable, int gap) {
  uint8_t wanted[100], expected[100], *from = ahead_of(PROT_NONE, usable + 1);
  int stores_all = kernel == loads_some, written = stores_all ? count : usable;
  uint8_t *to = ahead_of(PROT_READ, written);
  EACH(i, count) wanted[i] = i < usable && i % gap == 0 ? i + 1 : 0;
  EACH(i, written) expected[i] = wanted[i] ? MIX : stores_all ? 0 : to[i];
  kernel(to, from, wanted, count);
  return memcmp(to, expected, written) != 0;
}

// The first `missing` weights are not wanted, and lie on a page that cannot be read.
__attribute__((optnone)) static int weighs_wrongly(int missing, int margin) {
  uint8_t *page = ahead_of(PROT_READ | PROT_WRITE, 0);
  uint16_t to[16], *table = (uint16_t *)page - missing + margin;
  mprotect(page - sysconf(_SC_PAGESIZE), sysconf(_SC_PAGESIZE), PROT_NONE);
  EACH(i, 16) table[16 + i] = i < missing ? 5 : 90 + 3 * i;
  for (int i = missing; i < 16; i++)
    table[i] = i * i;
  weighs_some(to, table);
  EACH(i, 16) if (to[i] != (table[16 + i] > 99 ? table[16 + i] * table[i] >> 3 : 7)) return 1;
  return 0;
}

int main(void) {
  int failures = 0;
  EACH(usable, 101) for (int gap = 1; gap < 4; gap++) {
    failures += fails(stores_some, 100, usable, gap);
    failures += usable <= 16 && fails(loads_some, 16, usable, gap);
  }
  EACH(missing, 17) failures += weighs_wrongly(missing, 0) + weighs_wrongly(missing, 16);
  return failures != 0;
}
#endif
