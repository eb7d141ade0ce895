// A complex product that stock makes one vector is split where its halves can then be fused.
// RUN: %clang --target=aarch64-linux -mcpu=neoverse-v2 -O3 -ffast-math -ffreestanding \
// RUN:   -I%S/../Inputs -S %s -o - | FileCheck %s
// RUN: %clang --target=aarch64-linux -mcpu=neoverse-v2 -O3 -ffp-contract=off -ffreestanding \
// RUN:   -I%S/../Inputs -c %s -o %t.o -Rpass=rvtti-merge-access 2>&1 | count 0
// RUN: %same-output aarch64 -ffp-contract=fast %s
#include "bare.h"

// CHECK-LABEL: {{^}}turn:
// CHECK-NOT: .2s
// CHECK-COUNT-2: f{{n?m(add|sub)}} s
// CHECK-NOT: .2s
// CHECK: ret
__attribute__((noinline)) void turn(float *point, const float *by) {
  float x = point[0], y = point[1], cosine = by[0], sine = by[1];
  point[0] = x * cosine - y * sine;
  point[1] = x * sine + y * cosine;
}

int main(void) {
  // Small whole numbers round alike, fused or not.
  float numbers[] = {3, -5, 7, 2};
  turn(numbers, numbers + 2);
  turn(numbers + 1, numbers);
  print_bytes(numbers, sizeof numbers);
  return 0;
}
