// RUN: %same-output --cpus=max x86_64,aarch64 %s
// RUN: %same-output --cpus=max x86_64 -march=x86-64-v2 %s
// RUN: %same-output --cpus=max x86_64 -march=x86-64-v3 %s
#include "Inputs/data.h"
#include "bare.h"

#define TEST(name, T)                                                                              \
  FOR_ALL(count, COUNTS) FOR_ALL(density, DENSITIES) {                                             \
    T *to = (T *)memory[0], *a = (T *)memory[1] + *count % 7, *b = (T *)memory[2];                 \
    FILL(name, T, a, b, *count, *density)                                                          \
    print(name(to, a, b, *count, *count & 1));                                                     \
    print_bytes(to, (*count + 32) * sizeof(T));                                                    \
    print_bytes(a, (*count + 32) * sizeof(T));                                                     \
  }

static int64_t memory[3][4600];

int main(void) {
  KERNELS(TEST)
  return 0;
}
