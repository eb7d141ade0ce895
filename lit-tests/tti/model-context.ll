; The model does not raise the price of an operation that its surroundings make cheaper.
; REQUIRES: llvm-22
; RUN: env RVTTI_PROFILE=model %opt -mtriple=x86_64 -mcpu=x86-64-v3 -passes='print<cost-model>' -disable-output %s 2>&1 | FileCheck %s

define void @f(ptr %p, <4 x i32> %a, <4 x i64> %b, <8 x i8> %bytes, i32 %x) {
; CHECK: cost of 2 {{.*}} %of_load = zext
  %loaded = load <8 x i8>, ptr %p
  %of_load = zext <8 x i8> %loaded to <8 x i32>
; CHECK: cost of 3 {{.*}} %of_register = zext
  %of_register = zext <8 x i8> %bytes to <8 x i32>

; CHECK: cost of 1 {{.*}} %narrow = mul
  %wide = zext <4 x i32> %a to <4 x i64>
  %narrow = mul <4 x i64> %wide, %wide
; CHECK: cost of {{[5-9]|[1-9][0-9]}} {{.*}} %full = mul
  %full = mul <4 x i64> %b, %b

; CHECK: cost of 1 {{.*}} %rotated = call
  %rotated = call i32 @llvm.fshl(i32 %x, i32 %x, i32 7)
; CHECK: cost of 1 {{.*}} %product = mul
  %product = mul i32 %x, %x
; CHECK: cost of {{[1-9][0-9]}} {{.*}} %quotient = udiv
  %quotient = udiv i32 %x, %product

; CHECK: cost of 1 {{.*}} %broadcast = shufflevector
  %broadcast = shufflevector <4 x i64> %b, <4 x i64> poison, <4 x i32> zeroinitializer
; CHECK: cost of {{[2-9]}} {{.*}} %permuted = shufflevector
  %permuted = shufflevector <4 x i64> %b, <4 x i64> poison, <4 x i32> <i32 3, i32 0, i32 1, i32 1>
  ret void
}
