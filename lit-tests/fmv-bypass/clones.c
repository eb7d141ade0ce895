// Each clone inlines the matching clone of its callee, and its loop is vectorized.
// RUN: %clang -O3 -S -emit-llvm %s -o - | FileCheck %s
// RUN: %clang -O3 -S -emit-llvm %s -o - -DLINKAGE=static | FileCheck %s
// RUN: %clang -O3 -S -emit-llvm %s -o - -fPIC | FileCheck %s
// RUN: %if riscv-versions %{ %clang -O3 -S -emit-llvm %s -o - --target=riscv64-linux-gnu \
// RUN:   | FileCheck %s %}
// RUN: %clang -O3 -S -emit-llvm %s -o - --target=aarch64-linux-gnu -rtlib=compiler-rt \
// RUN:   | FileCheck %s
// CHECK-NOT: call {{.*}} @step
// CHECK: define {{.*}} @total.
// CHECK-NOT: call {{.*}} @step
// CHECK: vector.reduce.add
// CHECK-NOT: call {{.*}} @step

// RUN: %clang -O1 -S -emit-llvm %s -o - | FileCheck %s --check-prefix=KEPT
// RUN: %clang -O2 -S -emit-llvm %s -o - -fPIC -fsemantic-interposition -Rpass-missed=rvtti-fmv \
// RUN:   2>&1 | FileCheck %s --check-prefixes=INTERPOSED,KEPT
// INTERPOSED: keeps the resolver of step: it can be replaced at link or load time
// KEPT-COUNT-3: call i32 @step(

// RUN: %clang -O2 -c %s -o %t.o -Rpass=rvtti-fmv 2>&1 | FileCheck %s --check-prefix=REMARK
#if defined(__x86_64__)
#define CLONES __attribute__((target_clones("avx2", "sse4.2", "default")))
#elif defined(__aarch64__)
#define CLONES __attribute__((target_clones("sve2", "dotprod", "default")))
#else
#define CLONES __attribute__((target_clones("arch=+v", "arch=+zbb", "default")))
#endif
#ifndef LINKAGE
#define LINKAGE
#endif

LINKAGE CLONES int step(int x) { return x * 3 + 1; }

CLONES int total(const int *values, int count) {
  int sum = 0;
  for (int i = 0; i < count; i++)
    // REMARK: clones.c:[[@LINE+1]]:12: remark: total.avx2.0 calls step.avx2.0 directly
    sum += step(values[i]);
  return sum;
}
