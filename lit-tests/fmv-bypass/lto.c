// Across files, calls are bound at the link, from resolvers that the optimizer has reshaped.
// RUN: %clang -O2 -flto -c %s -o %t.callee.o -DCALLEE
// RUN: %clang -O2 -flto -c %s -o %t.caller.o
// RUN: clang -O2 -flto -fuse-ld=lld -Wl,--load-pass-plugin=%plugin %t.callee.o %t.caller.o -o %t \
// RUN:   -Rpass=rvtti-fmv 2>&1 | FileCheck %s
// RUN: %t
// CHECK-COUNT-7: outer.[[VERSION:[^ ]*]] calls inner.[[VERSION]] directly
#define CLONES                                                                                     \
  __attribute__((target_clones("gfni", "avx512vbmi2", "avx2", "arch=x86-64-v2", "arch=haswell",    \
                               "arch=skylake", "default")))
#ifdef CALLEE
CLONES int inner(int x) { return x * 3; }
#else
int inner(int);
CLONES int outer(int x) { return inner(x) + 1; }
int main(int count, char **arguments) { return outer(count) != 4; }
#endif
