; A change to one hook shows through the hooks that are built on it, for its cost kind only.
; DEFINE: %{costs} = %opt -mtriple=x86_64 -mcpu=x86-64-v3 -passes='print<cost-model>' -disable-output %s
; RUN: echo 'getArithmeticInstrCost = {op = "xor", value = 25}' > %t.toml
; RUN: env RVTTI_PROFILE=%t.toml %{costs} 2>&1 | FileCheck %s
; RUN: env RVTTI_PROFILE=%t.toml %{costs} -cost-kind=latency 2> %t.ours
; RUN: env RVTTI_PROFILE=stock %{costs} -cost-kind=latency 2>&1 | diff - %t.ours
define i32 @f(<4 x i32> %a, <4 x i32> %b) {
; CHECK: cost of 100 {{.*}} xor
  %xor = xor <4 x i32> %a, %b
; CHECK: cost of 1 {{.*}} or
  %or = or <4 x i32> %xor, %b
; Two steps, each dearer by 99, though the model has a price for the whole.
; CHECK: cost of 20{{[3-9]}} {{.*}}reduce.xor
  %all = call i32 @llvm.vector.reduce.xor(<4 x i32> %or)
  ret i32 %all
}
