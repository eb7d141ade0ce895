// Lets a test program run under qemu-user with no C library for its target.
#include "bare.h"

#if __STDC_HOSTED__
#include <unistd.h>
#else
#if defined(__aarch64__)
#define TRAP "svc 0"
#define REGISTERS "x8", "x0", "x1", "x2"
enum { WRITE = 64, EXIT = 93 };
#elif defined(__arm__)
#define TRAP "svc 0"
#define REGISTERS "r7", "r0", "r1", "r2"
enum { WRITE = 4, EXIT = 1 };
#else
#define TRAP "ecall"
#define REGISTERS "a7", "a0", "a1", "a2"
enum { WRITE = 64, EXIT = 93 };
#endif

#define PLACE(number_in, a_in, b_in, c_in)                                                         \
  register long n __asm__(number_in) = number, x __asm__(a_in) = a, y __asm__(b_in) = b,           \
                  z __asm__(c_in) = c
#define EXPAND(macro, ...) macro(__VA_ARGS__)

static void system_call(long number, long a, long b, long c) {
  EXPAND(PLACE, REGISTERS);
  __asm__ volatile(TRAP : "+r"(x) : "r"(n), "r"(y), "r"(z) : "memory");
}

static void write(int file, const void *data, size_t size) {
  system_call(WRITE, file, (long)data, size);
}

int main(void);
void _start(void) { system_call(EXIT, main(), 0, 0); }

void *memmove(void *to, const void *from, size_t size) {
  for (size_t done = 0; done < size; done++) {
    size_t i = (uintptr_t)to < (uintptr_t)from ? done : size - 1 - done;
    ((char *)to)[i] = ((const char *)from)[i];
  }
  return to;
}
void *memcpy(void *, const void *, size_t) __attribute__((alias("memmove")));

void *memset(void *to, int byte, size_t size) {
  while (size--)
    ((char *)to)[size] = byte;
  return to;
}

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
  char line[9];
  for (int i = 0; i < 8; i++)
    line[i] = "0123456789abcdef"[value >> (28 - 4 * i) & 15];
  line[8] = '\n';
  write(1, line, sizeof line);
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
