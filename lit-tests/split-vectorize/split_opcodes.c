// Alternating additions and subtractions are split by opcode: none is computed to be thrown away.
// RUN: %clang -O3 --target=aarch64-linux -S -emit-llvm %s -o - | FileCheck %s \
// RUN:   --implicit-check-not='{{(add|sub)( nsw)? <}}'
// CHECK-DAG: add <4 x i32>
// CHECK-DAG: sub <4 x i32>
void butterflies(int *to, const int *from) {
  for (int i = 0; i < 8; i += 2) {
    int a = from[i], b = from[i + 1];
    to[i] = (a + b) >> 1, to[i + 1] = (a - b) >> 1;
  }
}
