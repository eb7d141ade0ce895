// Two counters that stock updates as one vector are updated one by one; real vectors stay.
// RUN: %clang --target=x86_64-linux -O3 -march=znver3 -ffreestanding -I%S/../Inputs -S %s -o - \
// RUN:   | FileCheck %s
// RUN: %same-output x86_64,aarch64 %s
#include "bare.h"

struct tally {
  int64_t calls, bytes;
};
typedef int64_t Pair __attribute__((vector_size(16)));

// CHECK-LABEL: {{^}}count:
// CHECK-NOT: xmm
// CHECK: addq $2, (%rdi)
// CHECK-NEXT: addq $-3, 8(%rdi)
__attribute__((noinline)) void count(struct tally *tally) {
  tally->calls += 2;
  tally->bytes -= 3;
}

// CHECK-LABEL: {{^}}advance:
// CHECK: vpaddq
__attribute__((noinline)) void advance(Pair *pair) { *pair += (Pair){2, -3}; }

int main(void) {
  struct tally tally = {-1, 2};
  Pair pair = {7, 1};
  count(&tally);
  advance(&pair);
  print_bytes(&tally, sizeof tally);
  print_bytes(&pair, sizeof pair);
  return 0;
}
