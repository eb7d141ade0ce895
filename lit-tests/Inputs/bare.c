// Lets a test program run under qemu-user with no C library for its target.
#include "bare.h"

#if __STDC_HOSTED__
#include <string.h>
#include <unistd.h>

static void print_text(const char *text) { write(1, text, strlen(text)); }
#else
#include "../../fuzz/runtime/system.c"

int main(void);
void run(int number) { finish(main()); }

#ifdef __arm__
#define ARM_HELPERS(alignment)                                                                     \
  void __aeabi_memcpy##alignment(void *to, void *from, size_t size) { memmove(to, from, size); }   \
  void __aeabi_memmove##alignment(void *to, void *from, size_t size) { memmove(to, from, size); }  \
  void __aeabi_memset##alignment(void *to, size_t size, int byte) { memset(to, byte, size); }      \
  void __aeabi_memclr##alignment(void *to, size_t size) { memset(to, 0, size); }
ARM_HELPERS()
ARM_HELPERS(4)
ARM_HELPERS(8)
#endif
#endif

void print(uint32_t value) {
  char line[10];
  for (int i = 0; i < 8; i++)
    line[i] = "0123456789abcdef"[value >> (28 - 4 * i) & 15];
  line[8] = '\n';
  line[9] = 0;
  print_text(line);
}

void print_bytes(const void *data, size_t size) {
  uint32_t hash = 0;
  for (size_t i = 0; i < size; i++)
    hash = (hash ^ hash >> 15) * 16777619 + ((const uint8_t *)data)[i] + 1;
  print(hash);
}

uint32_t next_random(void) {
  static uint32_t state = 1;
  state = state * 1664525 + 1013904223;
  return state ^ state >> 16;
}

void fill_randomly(void *data, size_t size) {
  for (size_t i = 0; i < size; i++)
    ((uint8_t *)data)[i] = next_random() >> 8;
}
