// REQUIRES: llvm-22
// DEFINE: %{cc} = %clang -O3 -fno-math-errno -S -o - %s
// RUN: %{cc} --target=x86_64-linux-gnu -march=x86-64-v3 -fveclib=libmvec | FileCheck %s
// RUN: %{cc} --target=x86_64-linux-gnu -march=x86-64-v3 | FileCheck %s --check-prefix=NO-LIBRARY
// RUN: %{cc} --target=aarch64-linux-gnu -fveclib=SLEEF | FileCheck %s --check-prefix=HAS-BOTH

// CHECK: _ZGVdN8v_sinf
// CHECK: _ZGVdN8v_cosf
// CHECK: sincosf
// NO-LIBRARY: sincosf
// HAS-BOTH: _ZGVnN4vl4l4_sincosf
void rotations(float *restrict sines, float *restrict cosines, const float *angles, int count) {
  for (int i = 0; i < count; i++)
    __builtin_sincosf(angles[i], &sines[i], &cosines[i]);
}
