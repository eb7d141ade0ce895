// RUN: echo 'getMemcpyPadding = [{ size = "..=32", value = 16 }, { value = 1 }]' > %t.toml
// RUN: env RVTTI_PROFILE=%t.toml %clang -O2 --target=thumbv7em-none-eabi -S -emit-llvm %s -o - \
// RUN:   | FileCheck %s
// RUN: echo 'getMemcpyPadding = 0' > %t.toml
// RUN: not env RVTTI_PROFILE=%t.toml %clang -O2 -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ZERO
// ZERO: .toml:1: expected a whole number from 1 to 64
void use(char *, char *);
void f(void) {
  // CHECK: alloca [32 x i8]
  char first[] = "seventeen bytes.";
  // CHECK: alloca [35 x i8]
  char second[] = "thirty-five bytes, with their end.";
  use(first, second);
}
