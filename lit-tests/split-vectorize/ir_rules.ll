; Rules of the IR that C seldom reaches.
; RUN: %opt -passes='always-inline,function(rvtti-split-vectorize)' -mtriple=x86_64 -mcpu=x86-64-v3 -S %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=panicked

; A later unroller must still see that the scope starts anew, or it reorders the last accesses.
; CHECK-LABEL: @keeps_scopes(
; CHECK: call void @llvm.experimental.noalias.scope.decl
; CHECK: pavg
define i8 @keeps_scopes(ptr noalias %to, ptr noalias %from, ptr %p, ptr %q) {
entry:
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @average(ptr %to, ptr %from, i64 %i)
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, 16
  br i1 %done, label %exit, label %loop
exit:
  store volatile i8 0, ptr %p, !alias.scope !0
  %last = load volatile i8, ptr %q, !noalias !0
  ret i8 %last
}

; The verifier wants this call in the entry block.
; CHECK-LABEL: @escapes_a_local(
; CHECK-NOT: br
; CHECK: @llvm.localescape
define void @escapes_a_local(ptr %to, ptr %from) {
  %local = alloca i32
  call void @average16(ptr %to, ptr %from)
  call void (...) @llvm.localescape(ptr %local)
  ret void
}

; CHECK-LABEL: @builds_pointers(
; CHECK: pavg
; CHECK: ret <2 x ptr>
define <2 x ptr> @builds_pointers(ptr %to, ptr %from) {
  call void @average16(ptr %to, ptr %from)
  %first = insertelement <2 x ptr> zeroinitializer, ptr %to, i64 0
  %both = insertelement <2 x ptr> %first, ptr %from, i64 1
  ret <2 x ptr> %both
}

; The object may have been dead already, so its last start must stay ahead of the store.
; CHECK-LABEL: @revives_an_object(
; CHECK: pavg
; CHECK: lifetime.start
; CHECK-NEXT: store i32 1
define void @revives_an_object(ptr noalias %to, ptr noalias %from) {
  %local = alloca i32
  call void @llvm.lifetime.end.p0(i64 4, ptr %local)
  call void @average16(ptr %to, ptr %from)
  call void @llvm.lifetime.start.p0(i64 4, ptr %local)
  store i32 1, ptr %local
  call void @use(ptr %local)
  ret void
}

; Nothing follows a tail call but its return.
; CHECK-LABEL: @calls_in_tail(
; CHECK: pavg
; CHECK: musttail call
; CHECK-NEXT: ret
define void @calls_in_tail(ptr %to, ptr %from) {
  call void @average16(ptr %to, ptr %from)
  musttail call void @calls_in_tail(ptr %to, ptr %from)
  ret void
}

; The choice becomes bitwise logic, through which poison would spread.
; CHECK-LABEL: @starts_as_poison(
; CHECK: freeze i8 %start
define i8 @starts_as_poison(ptr noalias %to, ptr noalias %from, i8 %start, i64 %count) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %seen = phi i8 [ %start, %entry ], [ %now, %loop ]
  call void @average(ptr %to, ptr %from, i64 %i)
  %at = getelementptr inbounds i8, ptr %from, i64 %i
  %byte = load i8, ptr %at
  %is_small = icmp ult i8 %byte, 9
  %now = select i1 %is_small, i8 -1, i8 %seen
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %count
  br i1 %done, label %exit, label %loop
exit:
  ret i8 %now
}

define internal void @average(ptr %to, ptr %from, i64 %i) alwaysinline {
  %a.at = getelementptr inbounds i8, ptr %to, i64 %i
  %b.at = getelementptr inbounds i8, ptr %from, i64 %i
  %a = load i8, ptr %a.at
  %b = load i8, ptr %b.at
  %a.wide = zext i8 %a to i32
  %b.wide = zext i8 %b to i32
  %sum = add i32 %a.wide, %b.wide
  %rounded = add i32 %sum, 1
  %half = lshr i32 %rounded, 1
  %mean = trunc i32 %half to i8
  store i8 %mean, ptr %a.at
  ret void
}

define internal void @average4(ptr %to, ptr %from, i64 %i) alwaysinline {
  %j = add i64 %i, 1
  %k = add i64 %i, 2
  %l = add i64 %i, 3
  call void @average(ptr %to, ptr %from, i64 %i)
  call void @average(ptr %to, ptr %from, i64 %j)
  call void @average(ptr %to, ptr %from, i64 %k)
  call void @average(ptr %to, ptr %from, i64 %l)
  ret void
}

define internal void @average16(ptr %to, ptr %from) alwaysinline {
  call void @average4(ptr %to, ptr %from, i64 0)
  call void @average4(ptr %to, ptr %from, i64 4)
  call void @average4(ptr %to, ptr %from, i64 8)
  call void @average4(ptr %to, ptr %from, i64 12)
  ret void
}

declare void @use(ptr)

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
