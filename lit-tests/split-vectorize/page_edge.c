// A pointer may lie on a page that cannot be read, if nothing on that page is.
// RUN: %clang -O3 %s -o %t -Rpass=rvtti-split-vectorize 2>&1 | grep vectorized
// RUN: %t
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

__attribute__((noinline)) void odd_words(int16_t *to, const int16_t *from) {
  for (int i = 0; i < 16; i++)
    to[i] = from[2 * i + 1] * 3;
}

int main(void) {
  long page = sysconf(_SC_PAGESIZE);
  char *pages = mmap(0, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  int16_t to[16], *first = (int16_t *)(pages + page);
  *first = 5;
  if (mprotect(pages, page, PROT_NONE))
    return 1;
  odd_words(to, first - 1);
  return to[0] != 15;
}
