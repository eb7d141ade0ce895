; RUN: %opt -passes=rvtti-shuffle-fold -mtriple=x86_64-linux-gnu -mcpu=x86-64-v3 -S %s | FileCheck %s
; RUN: %opt -passes=rvtti-shuffle-fold -mtriple=aarch64-linux-gnu -S %s | FileCheck %s

; The flags are those that both halves have.
; CHECK-LABEL: @halves(
; CHECK-NEXT: [[SUM:%.*]] = add nsw <4 x i32> %a, <i32 1, i32 2, i32 3, i32 4>
; CHECK-NEXT: ret <4 x i32> [[SUM]]
define <4 x i32> @halves(<4 x i32> %a) {
  %low = shufflevector <4 x i32> %a, <4 x i32> poison, <2 x i32> <i32 0, i32 1>
  %high = shufflevector <4 x i32> %a, <4 x i32> poison, <2 x i32> <i32 2, i32 3>
  %first = add nuw nsw <2 x i32> %low, <i32 1, i32 2>
  %second = add nsw <2 x i32> %high, <i32 3, i32 4>
  %both = shufflevector <2 x i32> %first, <2 x i32> %second, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  ret <4 x i32> %both
}

; CHECK-LABEL: @through_bitcast(
; CHECK-NEXT: bitcast <4 x i32> %a to <2 x i64>
; CHECK-NEXT: ret
define <2 x i64> @through_bitcast(<4 x i32> %a) {
  %turned = shufflevector <4 x i32> %a, <4 x i32> poison, <4 x i32> <i32 2, i32 3, i32 0, i32 1>
  %wide = bitcast <4 x i32> %turned to <2 x i64>
  %back = shufflevector <2 x i64> %wide, <2 x i64> poison, <2 x i32> <i32 1, i32 0>
  ret <2 x i64> %back
}

; CHECK-LABEL: @merged(
; CHECK-NEXT: [[ONE:%.*]] = shufflevector <4 x float> %a, <4 x float> poison, <4 x i32> <i32 2, i32 2, i32 2, i32 2>
; CHECK-NEXT: call nnan <4 x float> @llvm.fabs.v4f32(<4 x float> [[ONE]])
; CHECK-NEXT: ret
define <4 x float> @merged(<4 x float> %a) {
  %reversed = shufflevector <4 x float> %a, <4 x float> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  %size = call nnan <4 x float> @llvm.fabs(<4 x float> %reversed)
  %splat = shufflevector <4 x float> %size, <4 x float> poison, <4 x i32> <i32 1, i32 1, i32 1, i32 1>
  ret <4 x float> %splat
}

; The sum would be computed twice.
; CHECK-LABEL: @shared(
; CHECK: ret <4 x i32> %back
define <4 x i32> @shared(<4 x i32> %a, ptr %out) {
  %turned = shufflevector <4 x i32> %a, <4 x i32> poison, <4 x i32> <i32 1, i32 0, i32 3, i32 2>
  %sum = add <4 x i32> %turned, %turned
  store <4 x i32> %sum, ptr %out
  %back = shufflevector <4 x i32> %sum, <4 x i32> poison, <4 x i32> <i32 1, i32 0, i32 3, i32 2>
  ret <4 x i32> %back
}

; A poison lane must not become a divisor.
; CHECK-LABEL: @divides(
; CHECK: ret <4 x i32> %back
define <4 x i32> @divides(<4 x i32> %a) {
  %turned = shufflevector <4 x i32> %a, <4 x i32> poison, <4 x i32> <i32 1, i32 0, i32 3, i32 2>
  %ratio = udiv <4 x i32> splat (i32 100), %turned
  %back = shufflevector <4 x i32> %ratio, <4 x i32> poison, <4 x i32> <i32 1, i32 0, i32 3, i32 poison>
  ret <4 x i32> %back
}
