// RUN: %clang -O2 -fstack-protector-strong -S %s -o - | FileCheck %s --check-prefixes=CHECK,X86
// RUN: %clang -O2 --target=aarch64-linux-gnu -S %s -o - | FileCheck %s
// RUN: %clang -O2 --target=riscv64-linux-gnu -S %s -o - | FileCheck %s --check-prefix=ALIGNED
// RUN: %clang -Os -S %s -o - | FileCheck %s --check-prefix=SIZE
// RUN: %clang -O2 -g -S -emit-llvm %s -o - | FileCheck %s --check-prefix=DEBUG
// DEBUG-NOT: {{(load|store|br|icmp) [^!]*$}}
typedef __SIZE_TYPE__ size_t;

// X86-LABEL: move7:
// X86-DAG: movl (%rsi), [[HEAD:%e..]]
// X86-DAG: movl 3(%rsi), [[TAIL:%e..]]
// X86-NEXT: movl [[HEAD]], (%rdi)
// X86-NEXT: movl [[TAIL]], 3(%rdi)
// X86-NEXT: retq
void move7(char *to, const char *from) { __builtin_memmove(to, from, 7); }

// CHECK-LABEL: under4:
// CHECK-NOT: {{mem(cpy|set|move)}}
// ALIGNED-LABEL: under4:
// ALIGNED-NOT: memcpy
// SIZE-LABEL: under4:
// SIZE: memcpy
void under4(char *to, const char *from, size_t n) { __builtin_memcpy(to, from, n & 3); }

// Wider accesses would be unaligned.
// ALIGNED-LABEL: from_loop:
// ALIGNED: memcpy
void from_loop(char *restrict to, const char *restrict from, unsigned n) {
  for (unsigned i = 0; i < n % 8; i++)
    to[i] = from[i];
}

void guarded(char *to, const char *from, size_t n) {
  if (n <= 32)
    __builtin_memmove(to, from, n);
}

// X86-LABEL: fill:
// X86-NOT: {{^.j|memset|stack_chk}}
void fill(char *to, int byte, size_t n) { __builtin_memset(to, byte, n & 15); }

// CHECK-LABEL: too_long:
// CHECK: memcpy
void too_long(char *to, const char *from, size_t n) { __builtin_memcpy(to, from, n & 63); }
