// An interleaved access keeps stock's price under the model, but a rule for shuffles shows through.
// REQUIRES: llvm-22
// DEFINE: %{cc} = %clang --target=x86_64-linux -O2 -march=znver3 -mllvm -rvtti-passes=none -c %s -o %t.o
// RUN: env RVTTI_TRACE=%t.trace %{cc} && FileCheck %s --check-prefix=MODEL < %t.trace
// MODEL: type = "<32 x float>", factor = 4, {{.*}} value = [[COST:[0-9.]+]] }, # stock [[COST]],
// RUN: echo 'getShuffleCost = 100' > %t.toml
// RUN: env RVTTI_PROFILE=%t.toml RVTTI_TRACE=%t.trace %{cc} && FileCheck %s --check-prefix=RULE < %t.trace
// RULE: type = "<32 x float>", factor = 4, {{.*}} value = 40{{[0-9]}}
void sums(float *restrict out, const float *in, long count) {
  for (long i = 0; i < count; i++)
    out[i] = in[4 * i] * in[4 * i + 1] + in[4 * i + 2] * in[4 * i + 3];
}
