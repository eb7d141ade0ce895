; Which resolvers are read, and which are left alone.
; RUN: %opt -passes=rvtti-fmv-bypass -S %s | FileCheck %s
target triple = "x86_64-unknown-linux-gnu"

@__cpu_model = external global [4 x i32]
@setting = global i1 false
declare void @__cpu_indicator_init()
declare i32 @personality(...)

define void @fast() {
  ret void
}
define void @slow() {
  ret void
}

@constant = ifunc void (), ptr @constant.resolver
@alias = alias void (), ptr @constant
@weak_alias = weak alias void (), ptr @constant
@weak_ifunc = weak ifunc void (), ptr @constant.resolver
define ptr @constant.resolver() {
  ret ptr @fast
}

@replaceable = ifunc void (), ptr @replaceable.resolver
define weak ptr @replaceable.resolver() {
  ret ptr @fast
}

@writes = ifunc void (), ptr @writes.resolver
define ptr @writes.resolver() {
  store i1 true, ptr @setting
  ret ptr @fast
}

@reads = ifunc void (), ptr @reads.resolver
define ptr @reads.resolver() {
  %on = load i1, ptr @setting
  %version = select i1 %on, ptr @fast, ptr @slow
  ret ptr %version
}

@endless = ifunc void (), ptr @endless.resolver
define ptr @endless.resolver() {
  br label %loop
loop:
  br label %loop
}

@by_hand = ifunc void (), ptr @by_hand.resolver
define ptr @by_hand.resolver() {
  call void @__cpu_indicator_init()
  %features = load i32, ptr getelementptr (i8, ptr @__cpu_model, i64 12)
  %avx2 = and i32 %features, 1024
  %lacks = icmp eq i32 %avx2, 0
  %version = select i1 %lacks, ptr @slow, ptr @fast
  ret ptr %version
}

@uninitialized = ifunc void (), ptr @uninitialized.resolver
define ptr @uninitialized.resolver() {
  %features = load i32, ptr getelementptr (i8, ptr @__cpu_model, i64 12)
  %avx2 = and i32 %features, 1024
  %lacks = icmp eq i32 %avx2, 0
  %version = select i1 %lacks, ptr @slow, ptr @fast
  ret ptr %version
}

; CHECK-LABEL: define void @bound(
; CHECK-COUNT-3: call void @fast()
; CHECK-NEXT: invoke void @fast()
define void @bound() "target-features"="+avx2" personality ptr @personality {
  call void @constant()
  call void @alias()
  call void @by_hand()
  invoke void @constant() to label %done unwind label %thrown
thrown:
  %exception = landingpad { ptr, i32 } cleanup
  br label %done
done:
  ret void
}

; CHECK-LABEL: define void @kept(
; CHECK-NOT: {{@fast|@slow}}
define void @kept() "target-features"="+avx2" {
  call void @weak_alias()
  call void @weak_ifunc()
  call void @replaceable()
  call void @writes()
  call void @reads()
  call void @endless()
  call void @uninitialized()
  call void @constant(ptr @constant)
  call fastcc void @constant()
  ret void
}

define void @not_optimized() noinline optnone {
  call void @constant()
  ret void
}
