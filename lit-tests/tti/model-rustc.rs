// rustc's LLVM lays its scheduling models out in another way than clang's, and gives the same prices.
// REQUIRES: rustc
// DEFINE: %{rustc} = rustc -O --edition=2024 --crate-type=lib -Ctarget-cpu=skylake %s
// RUN: env RUSTC_BOOTSTRAP=1 RVTTI_PASSES=none RVTTI_PROFILE=model RVTTI_TRACE=%t.trace \
// RUN:   %{rustc} -Zllvm-plugins=%plugin --emit=obj -o %t.o
// RUN: FileCheck %s < %t.trace
// CHECK-DAG: op = "fdiv", type = "<8 x float>", kind = "throughput"{{.*}} value = 5 }
// CHECK-DAG: op = "fmul", type = "<8 x float>", kind = "throughput"{{.*}} value = 0.5 }

#[unsafe(no_mangle)]
pub fn scale(values: &mut [f32], by: &[f32]) {
    for (value, by) in values.iter_mut().zip(by) {
        *value = *value * *value / by;
    }
}
