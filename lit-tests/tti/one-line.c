// A one-line profile changes what the cost printer says and what the loop vectorizer chooses.
// DEFINE: %{cc} = %clang --target=x86_64-linux -O2 -march=x86-64-v3 -mllvm -rvtti-passes=none -S -emit-llvm
// DEFINE: %{costs} = %opt -passes='print<cost-model>' -disable-output %t.ll
// RUN: echo 'getArithmeticInstrCost = { op = "mul", type = "<8 x i32>", value = 50 }' > %t.toml
// RUN: %{cc} %s -o %t.ll -Rpass=loop-vectorize 2>&1 | FileCheck %s -DWIDTH=8
// RUN: %{cc} %s -o %t.2 -Rpass=loop-vectorize -mllvm -rvtti-profile=%t.toml 2>&1 | FileCheck %s -DWIDTH=4
// CHECK: vectorization width: [[WIDTH]]

// RUN: env RVTTI_PROFILE=Stock %{costs} 2>&1 | FileCheck %s --check-prefix=COST -DCOST=4
// RUN: env RVTTI_PROFILE=%t.toml %{costs} 2>&1 | FileCheck %s --check-prefix=COST -DCOST=200
// COST: cost of [[COST]] for instruction: {{.*}} mul nsw <8 x i32>

// RUN: echo 'getArithmeticInstCost = 1' >> %t.toml
// RUN: env RVTTI_PROFILE=%t.toml not %{cc} %s -o %t.2 2>&1 | FileCheck %s --check-prefix=TYPO
// TYPO: error: rvtti: RVTTI_PROFILE: {{.*}}.toml:2: unknown {{.*}} did you mean `getArithmeticInstrCost`?
// RUN: env RVTTI_PROFILE=%t.absent not %{cc} %s -o %t.2 2>&1 | FileCheck %s --check-prefix=ABSENT
// ABSENT: cannot read {{.*}}.absent: No such file
// RUN: env RVTTI_PROFILE=/dev/zero not %{cc} %s -o %t.2 2>&1 | FileCheck %s --check-prefix=LARGE
// LARGE: at most 1048576 bytes
void square(int *values, int count) {
  for (int i = 0; i < count; i++)
    values[i] *= values[i];
}
