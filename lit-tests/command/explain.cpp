// RUN: %rvtti explain %s -- -O3 -march=x86-64-v3 -flto -c | FileCheck %s
// RUN: %rvtti explain %s --brief -f average -- --target=aarch64-linux-gnu -mcpu=neoverse-n1 \
// RUN:   | FileCheck %s --check-prefix=BRIEF --implicit-check-not=urhadd --implicit-check-not=twice
// RUN: not %rvtti explain %s -f absent 2>&1 | FileCheck %s --check-prefix=ABSENT
// RUN: not %rvtti explain %s -- -Dlong=] 2>&1 | FileCheck %s --check-prefix=BROKEN
// BRIEF: average({{.*}}): changed
// BRIEF: {{[0-9.]+}} cycles{{.*}} | {{.*}}: {{[0-9.]+}} cycles
// ABSENT: has no code for such a function
// BROKEN: explain.cpp:{{.*}} error:

// CHECK: Cycles are llvm-mca's for -mcpu=x86-64-v3
// CHECK: average(unsigned char*, unsigned char const*, long): changed
// CHECK-NEXT: explain.cpp:{{.*}}: done: vectorized a block{{.*}} [rvtti-split-vectorize]
// CHECK: stock {{ *}}| rvtti
// CHECK-NEXT: %bb.0: {{[0-9.]+}} cycles, {{[0-9]+}} instructions {{ *}}| %bb.0: {{[0-9.]+}} cycles
void average(unsigned char *out, const unsigned char *in, long stride) {
  for (int row = 0; row < 4; row++)
    for (int i = 0; i < 16; i++)
      // CHECK: | {{ *}}[[@LINE+1]]  vpavgb
      out[row * stride + i] = (in[row * stride + i] + in[row * stride + i + 1] + 1) / 2;
}

// CHECK: twice(int): as stock
// CHECK-EMPTY:
int twice(int x) { return 2 * x; }

// CHECK-NEXT: copy(char*, char const*, unsigned long): as stock
// CHECK-NEXT: explain.cpp:[[@LINE+1]]:{{.*}} declined: {{.*}} [rvtti-memcpy-pad]
void copy(char *to, const char *from, unsigned long n) { __builtin_memcpy(to, from, n & 63); }
