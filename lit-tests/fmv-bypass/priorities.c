// A call is bound only if every version that outranks its target is ruled out.
// RUN: clang --target=aarch64-linux-gnu -rtlib=compiler-rt -O2 -Xclang -disable-llvm-passes \
// RUN:   -S -emit-llvm %s -o - | %opt -passes=rvtti-fmv-bypass -S | FileCheck %s
#define VERSION(name) __attribute__((target_version(name))) int
VERSION("mops") pick(void) { return 4; }
VERSION("sve2") pick(void) { return 3; }
VERSION("sve") pick(void) { return 2; }
VERSION("default") pick(void) { return 1; }

// CHECK-LABEL: define {{.*}} @user._MmopsMsve2(
// CHECK: call i32 @pick._Mmops(
VERSION("mops+sve2") user(void) { return pick(); }
// CHECK-LABEL: define {{.*}} @user._Mmops(
// CHECK: call i32 @pick._Mmops(
VERSION("mops") user(void) { return pick(); }
// This CPU may have sve2.
// CHECK-LABEL: define {{.*}} @user._Msve(
// CHECK: call i32 @pick(
VERSION("sve") user(void) { return pick(); }
// No sve, so no sve2.
// CHECK-LABEL: define {{.*}} @user.default(
// CHECK: call i32 @pick.default(
VERSION("default") user(void) { return pick(); }

// What the resolver of `user` rules out says nothing about `unrelated`.
VERSION("dotprod") unrelated(void) { return 0; }
// CHECK-LABEL: define {{.*}} @unrelated.default(
// CHECK: call i32 @pick(
VERSION("default") unrelated(void) { return pick(); }

// CHECK-LABEL: define {{.*}} @built_for_mops(
// CHECK: call i32 @pick._Mmops(
__attribute__((target("+mops"))) int built_for_mops(void) { return pick(); }
// CHECK-LABEL: define {{.*}} @built_for_sve2(
// CHECK: call i32 @pick(
__attribute__((target("+sve2"))) int built_for_sve2(void) { return pick(); }
