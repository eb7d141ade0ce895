; RUN: %opt -passes=rvtti-memcpy-pad -mtriple=thumbv7em-none-eabi -S %s | FileCheck %s

; The shared constant stays for the copies that are not padded; the others are replaced.
; CHECK: @text = private unnamed_addr constant [11 x i8]
; CHECK-NOT: @shorts
; CHECK: [[TEXT:@.*]] = private unnamed_addr constant [12 x i8] c"abcdefghij\00\00", align 4
; CHECK: [[SHORTS:@.*]] = private unnamed_addr constant [12 x i8] c"\01\00\02\00\03\00\04\00\05\00\00\00"
; CHECK: [[TAIL:@.*]] = private unnamed_addr constant [8 x i8] c"bcdefgh\00"
@text = private unnamed_addr constant [11 x i8] c"abcdefghij\00"
@variable = global [11 x i8] c"abcdefghij\00"
@replaceable = weak constant [11 x i8] c"abcdefghij\00"
@addresses = constant <{ ptr, [3 x i8] }> <{ ptr @variable, [3 x i8] c"abc" }>
@shorts = private constant [5 x i16] [i16 1, i16 2, i16 3, i16 4, i16 5]

; CHECK-LABEL: @padded(
; CHECK-NEXT: %string = alloca [12 x i8], align 4
; CHECK-NEXT: %nested = alloca [12 x i8], align 4
; CHECK-NEXT: %array = alloca [6 x i16], align 4
; CHECK-NEXT: %ending = alloca [12 x i8], align 4
; CHECK-NEXT: %zeros = alloca [8 x i8], align 4
; CHECK-NEXT: (ptr align 4 %string, ptr align 4 [[TEXT]], i32 12,
; CHECK-NEXT: (ptr align 4 %nested, ptr align 4 [[TEXT]], i32 12,
; CHECK-NEXT: (ptr align 4 %array, ptr align 4 [[SHORTS]], i32 12,
; CHECK: (ptr align 4 %field, ptr align 4 [[TAIL]], i32 8,
; CHECK-NEXT: (ptr align 4 %zeros, i8 0, i32 8,
; A shorter copy into a padded object keeps its length.
; CHECK-NEXT: (ptr %string, ptr @text, i32 5,
define void @padded() {
  %string = alloca [11 x i8]
  %nested = alloca { [3 x [3 x i8]], i8, i8 }, align 1
  %array = alloca [5 x i16]
  %ending = alloca [11 x i8]
  %zeros = alloca [7 x i8]
  call void @llvm.memcpy(ptr %string, ptr @text, i32 11, i1 false)
  call void @llvm.memcpy(ptr %nested, ptr @text, i32 11, i1 false)
  call void @llvm.memcpy(ptr %array, ptr @shorts, i32 10, i1 false)
  %field = getelementptr i8, ptr %ending, i32 4
  call void @llvm.memcpy(ptr %field, ptr getelementptr (i8, ptr @text, i32 1), i32 7, i1 false)
  call void @llvm.memset(ptr %zeros, i8 0, i32 7, i1 false)
  call void @llvm.memcpy(ptr %string, ptr @text, i32 5, i1 false)
  ret void
}

; CHECK-LABEL: @kept(
; CHECK-NEXT: alloca [64 x i8]
; CHECK-NEXT: alloca [11 x i8]
; CHECK-NEXT: alloca [7 x i8]
; CHECK-NOT: {{i32 (8|12)|x i8}}
define void @kept(ptr %elsewhere) {
  %larger = alloca [64 x i8]
  %exact = alloca [11 x i8]
  %record = alloca [7 x i8]
  call void @llvm.memcpy(ptr %larger, ptr @text, i32 11, i1 false)
  call void @llvm.memcpy(ptr %elsewhere, ptr @text, i32 11, i1 false)
  call void @llvm.memcpy(ptr %exact, ptr @text, i32 11, i1 true)
  call void @llvm.memcpy(ptr %exact, ptr @variable, i32 11, i1 false)
  call void @llvm.memcpy(ptr %exact, ptr @replaceable, i32 11, i1 false)
  call void @llvm.memcpy(ptr %record, ptr @addresses, i32 7, i1 false)
  ret void
; CHECK: ret void
}

; CHECK-LABEL: @size_is_asked(
; CHECK-NEXT: alloca [11 x i8]
define i32 @size_is_asked() {
  %string = alloca [11 x i8]
  call void @llvm.memcpy(ptr %string, ptr @text, i32 11, i1 false)
  %size = call i32 @llvm.objectsize(ptr %string, i1 false, i1 false, i1 false)
  ret i32 %size
}

; CHECK-LABEL: @not_optimized(
; CHECK-NEXT: alloca [11 x i8]
define void @not_optimized() noinline optnone {
  %string = alloca [11 x i8]
  call void @llvm.memcpy(ptr %string, ptr @text, i32 11, i1 false)
  ret void
}
