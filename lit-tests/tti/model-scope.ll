; Only the vectorizers get the costs of the model. IndVars, which has a fixed budget for an exit
; value, still sees a division at the price that stock gives it.
; DEFINE: %{indvars} = %opt -mtriple=x86_64 -mcpu=znver5 -passes='slp-vectorizer,loop(indvars)' -S %s
; RUN: env RVTTI_PROFILE=model RVTTI_TRACE=%t.toml %{indvars} > %t.ours
; RUN: env RVTTI_PROFILE=stock %{indvars} | diff - %t.ours
; RUN: FileCheck %s < %t.toml
; CHECK: getArithmeticInstrCost = [
; CHECK: op = "udiv"{{.*}} kind = "throughput"{{.*}} value = [[COST:[0-9.]+]] }, # stock [[COST]],
define i32 @f(i32 %end) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %steps = phi i32 [ 0, %entry ], [ %more, %loop ]
  %next = add nuw i32 %i, 7
  %more = add i32 %steps, 1
  %again = icmp ult i32 %next, %end
  br i1 %again, label %loop, label %done
done:
  ret i32 %more
}
