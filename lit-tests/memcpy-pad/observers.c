// Whatever can see an object's size sees what it saw before.
// DEFINE: %{ir} = %clang -O2 --target=aarch64-linux-gnu -S -emit-llvm %s -o -
// RUN: %{ir} -Rpass=rvtti 2>&1 | FileCheck %s --check-prefix=PADDED
// RUN: %{ir} -fstack-protector -Rpass-missed=rvtti 2>&1 | FileCheck %s --check-prefixes=CHECK,GUARD
// RUN: %{ir} -fsanitize=address | FileCheck %s --check-prefix=SANITIZED
// RUN: %{ir} -flto=thin | FileCheck %s
// RUN: %{ir} -Os | FileCheck %s
// RUN: %{ir} -O1 | FileCheck %s
// GUARD: not padded: the stack protector would miss an overflow into the padding
// CHECK: alloca [7 x i8]
// SANITIZED: @__asan_memcpy({{.*}}, i64 7)
void use(char *, unsigned long);
void greet(void) {
  // PADDED: observers.c:[[@LINE+3]]:8: remark: copy of 7 bytes padded to 8
  // PADDED: alloca [8 x i8]
  // PADDED: @use({{.*}}, i64 noundef 7)
  char text[] = "abcdef";
  use(text, __builtin_dynamic_object_size(text, 0));
}
