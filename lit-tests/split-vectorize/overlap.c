// Guarded code is right at every distance and stride.
// RUN: %clang -O3 --target=x86_64-linux -march=x86-64-v3 -ffreestanding -I%S/../Inputs -c %s \
// RUN:   -o %t.o -Rpass=rvtti-split-vectorize 2>&1 | FileCheck %s
// RUN: %same-output x86_64 -march=x86-64-v3 %s
// RUN: %same-output aarch64 %s
// RUN: %same-output armv7 -mcpu=cortex-a15 %s
// CHECK-COUNT-4: remark: vectorized
#include "Inputs/planes.h"
#include "bare.h"

static int16_t words[512];

__attribute__((optnone)) int main(void) {
  static const int strides[] = {-33, -16, -7, 0, 1, 8, 15, 16, 17, 32, 40};
  uint8_t *middle = (uint8_t *)(words + 256);
  EACH(first, 11) EACH(second, 11) {
    int to = strides[first], from = strides[second];
    for (int distance = -140; distance <= 140; distance += first == second ? 1 : 7) {
      fill_randomly(middle - 160, 320);
      average(middle, to, middle + distance, from);
      average_rows(middle, to, middle + distance, from, 5);
      transpose(words + 256, to, words + 256 + distance / 2, from);
      smooth(middle, middle + distance, 70 + to);
      print_bytes(words, sizeof words);
    }
  }
}
