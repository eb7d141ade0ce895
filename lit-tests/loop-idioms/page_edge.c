// Buffers end where the source stops reading or writing, right before a page that is not there.
// RUN: %clang -O3 %s -o %t && %t
// RUN: %clang -O3 -march=native %s -o %t && %t
// RUN: %clang -O3 -march=native -mno-avx512f %s -o %t && %t
// RUN: %clang -O3 -march=native -fsanitize=address -DON_HEAP %s -o %t && %t
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define next_random() (uint32_t)mrand48()
#include "Inputs/data.h"

enum { ROOM = 1 << 16 };

// A copy of the data with nothing after it, or with nothing before it.
static void *fenced(int slot, const void *data, size_t size, int at_start) {
  static char *places[3];
#ifdef ON_HEAP
  free(places[slot]);
  return memcpy(places[slot] = malloc(size), data, size);
#else
  if (!places[slot]) {
    places[slot] = (char *)mmap(0, 3 * ROOM, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + ROOM;
    mprotect(places[slot], ROOM, PROT_READ | PROT_WRITE);
  }
  return memcpy(places[slot] + (at_start ? 0 : ROOM - size), data, size);
#endif
}

static int is(const char *name, const char *start) { return !strncmp(name, start, strlen(start)); }

// The first call has room to spare, and tells how much the second needs. A search that finds its
// element is told that there are many more.
#define TEST(name, T)                                                                              \
  FOR_ALL(count, COUNTS) FOR_ALL(density, DENSITIES) for (int low = 0; low < 2; low++) {           \
    static T to[4600], a[4600], b[4600], changed[4600];                                            \
    FILL(name, T, a, b, *count, *density)                                                          \
    size_t result = name(to, memcpy(changed, a, sizeof a), b, *count, 0);                          \
    size_t written = is(#name, "keep") ? result + is(#name, "keep_without") : *count;              \
    size_t read = is(#name, "spread") ? result : *count;                                           \
    int is_found =                                                                                 \
        (is(#name, "search_either") || is(#name, "search_mismatch")) && result < *count;           \
    size_t length = is_found ? result + 1 : *count;                                                \
    T *out = fenced(0, to, written * sizeof(T), low), *in = fenced(1, a, length * sizeof(T), low); \
    T *other = fenced(2, b, (is_found ? length : read) * sizeof(T), low);                          \
    if (name(out, in, other, is_found ? 1 << 30 : *count, 0) != result ||                          \
        memcmp(out, to, written * sizeof(T)))                                                      \
      return printf("%s differs at %zu elements\n", #name, *count);                                \
  }

int main(void) { KERNELS(TEST) }
