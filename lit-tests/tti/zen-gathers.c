// Zen runs gathers from microcode, so the vectorizers form none there. Other CPUs keep theirs.
// DEFINE: %{cc} = %clang --target=x86_64-linux -O3 -S %s -o -
// RUN: %{cc} -march=znver4 | FileCheck %s --check-prefix=NONE
// RUN: %{cc} -march=znver5 | FileCheck %s --check-prefix=NONE
// RUN: %{cc} -march=skylake-avx512 | FileCheck %s
// RUN: env RVTTI_PROFILE=stock %{cc} -march=znver4 | FileCheck %s
// CHECK: {{vp?gather}}
// NONE-NOT: {{vp?gather}}
void lookup(float *restrict out, const float *table, const int *at, int count) {
  for (int i = 0; i < count; i++)
    out[i] = table[at[i]] * 2;
}

long column(const long *matrix, int rows) {
  long sum = 0;
  for (int i = 0; i < rows; i++)
    sum += matrix[(long)i * 37];
  return sum;
}
