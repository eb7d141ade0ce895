// The plugin takes LLVM from its host, and loads in clang with one flag.
// RUN: llvm-readelf -d %plugin | FileCheck %s --check-prefix=NEEDED --implicit-check-not=LLVM
// RUN: %clang -O2 -S -emit-llvm %s -o - | FileCheck %s
// NEEDED: libc.so
// CHECK: ret i32 42
int answer(void) { return 6 * 7; }
