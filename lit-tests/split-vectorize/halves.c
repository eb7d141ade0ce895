// Two 16-bit numbers in one integer get a lane each, where no sum can outgrow its half.
// RUN: %clang -O3 --target=x86_64-linux -march=x86-64-v3 -ffreestanding -I%S/../Inputs -S %s -o - \
// RUN:   | FileCheck %s
// RUN: %same-output x86_64 -march=x86-64-v3 %s
// RUN: %same-output x86_64,aarch64 %s
#include "Inputs/kernels.h"
#include "bare.h"

static inline uint32_t magnitudes(uint32_t pair) {
  uint32_t signs = (pair >> 15 & 0x10001) * 0xffff;
  return (pair + signs) ^ signs;
}

#define BUTTERFLIES(name, Sample)                                                                  \
  KERNEL uint32_t name(const Sample *a, const Sample *b) {                                         \
    uint32_t sum = 0;                                                                              \
    _Pragma("unroll") EACH(x, 8) {                                                                 \
      uint32_t upper = (a[x] - b[x]) + ((uint32_t)(a[x + 8] - b[x + 8]) << 16);                    \
      uint32_t lower = (a[x + 16] - b[x + 16]) + ((uint32_t)(a[x + 24] - b[x + 24]) << 16);        \
      sum += magnitudes(upper + lower) + magnitudes(upper - lower);                                \
    }                                                                                              \
    return (uint16_t)sum + (sum >> 16);                                                            \
  }

// CHECK-LABEL: {{^}}of_bytes:
// CHECK: vpabsw
BUTTERFLIES(of_bytes, uint8_t)

// Here one half does run into the other.
// CHECK-LABEL: {{^}}of_words:
// CHECK-NOT: vpabsw
// CHECK-LABEL: {{^}}main:
BUTTERFLIES(of_words, uint16_t)

__attribute__((optnone)) int main(void) {
  uint16_t samples[64];
  uint8_t *bytes = (uint8_t *)samples;
  static const uint8_t edges[] = {0, 0, 0, 1, 128, 255, 255, 255};
  EACH(round, 400) {
    fill_randomly(samples, sizeof samples);
    EACH(i, round % 2 * sizeof samples) bytes[i] = edges[next_random() % 8];
    print(of_bytes(bytes, bytes + 32));
    print(of_words(samples, samples + 32));
  }
}
