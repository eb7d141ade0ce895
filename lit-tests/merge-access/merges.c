// RUN: %clang -O3 -march=x86-64-v3 -S %s -o - | FileCheck %s --implicit-check-not=xmm
// RUN: %clang -O2 -c %s -o %t.o -Rpass=rvtti-merge 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: %clang -O2 -g -S -emit-llvm %s -o - | FileCheck %s --check-prefix=DEBUG
// DEBUG-NOT: {{= (load|icmp|(tail )?call) [^!]*$|store [^!]*$}}
#include <stdint.h>

struct header {
  uint8_t kind, flags;
  uint16_t length;
  uint32_t id;
};

// CHECK-LABEL: put_big_endian:
// CHECK: movbeq %rsi, (%rdi)
// CHECK-NEXT: retq
void put_big_endian(uint8_t *p, uint64_t v) {
  __builtin_memcpy(p + 32, &v, 8);
  for (int i = 0; i < 8; i++)
    // REMARK-DAG: merges.c:[[@LINE+1]]:14: remark: 8 stores merged into one
    p[7 - i] = v >> 8 * i;
}

// CHECK-LABEL: put_tagged:
// CHECK: movbel %esi, 1(%rdi)
// CHECK-NEXT: retq
void put_tagged(uint8_t *p, uint32_t v) {
  p[0] = 0xce, p[1] = v >> 24, p[2] = v >> 16, p[3] = v >> 8, p[4] = v;
}

// CHECK-LABEL: copy_fields:
// CHECK: movq (%rsi), %rax
// CHECK-NEXT: movq %rax, (%rdi)
void copy_fields(struct header *restrict to, const struct header *from) {
  to->kind = from->kind, to->flags = from->flags, to->length = from->length, to->id = from->id;
}

// CHECK-LABEL: get_big_endian:
// CHECK: movbeq (%rdi), %rax
// CHECK-NEXT: retq
uint64_t get_big_endian(const uint8_t *p) {
  uint64_t v = 0;
  for (int i = 0; i < 8; i++)
    // REMARK-DAG: merges.c:[[@LINE+1]]:16: remark: adjacent loads merged
    v = v << 8 | p[i];
  return v;
}

// CHECK-LABEL: mix_in:
// CHECK: xorl (%rdi), %eax
// CHECK-NEXT: retq
uint32_t mix_in(const uint8_t *p, uint32_t v) {
  return v ^ p[0] ^ p[1] << 8 ^ p[2] << 16 ^ (uint32_t)p[3] << 24;
}

// CHECK-LABEL: is_same:
// CHECK: cmpq (%r{{[sd]}}i)
// CHECK-NEXT: sete
int is_same(const struct header *a, const struct header *b) {
  return (a->kind == b->kind) & (a->flags == b->flags) & (b->length == a->length) &
         (a->id == b->id);
}

// CHECK-LABEL: is_hello:
// CHECK: cmpq %rcx, (%rdi)
// CHECK-NEXT: sete
int is_hello(const struct header h[static 1]) {
  return h->kind == 1 && h->flags == 2 && h->length == 3 && h->id == 4;
}
