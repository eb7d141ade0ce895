; Branches before an alloca would make it dynamic, and volatile copies keep their accesses.
; RUN: %opt -passes=rvtti-memcpy-pad -mtriple=x86_64-linux-gnu -S %s | FileCheck %s
; CHECK-NOT: br
; CHECK-COUNT-2: call void @llvm.memcpy
define void @f(ptr %to, ptr %from, i64 range(i64 0, 8) %length) {
  call void @llvm.memcpy(ptr %to, ptr %from, i64 %length, i1 false)
  %late = alloca i32
  call void @llvm.memcpy(ptr %to, ptr %from, i64 %length, i1 true)
  ret void
}
