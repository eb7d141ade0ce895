// RUN: %clang -O3 -march=x86-64-v3 -S %s -o - | FileCheck %s --check-prefixes=X86
// RUN: %clang -O3 --target=aarch64-linux-gnu -S %s -o - | FileCheck %s --check-prefix=ARM
// DEFINE: %{remarks} = %clang -c %s -o %t.o -Rpass=rvtti-iv -Rpass-missed=rvtti-iv
// RUN: %{remarks} -O3 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: %{remarks} -Os 2>&1 | count 0
// RUN: %{remarks} -O3 -fsanitize=address 2>&1 | count 0
typedef char __attribute__((vector_size(16), aligned(1))) row;
#define COPY(k) *(row *)(to + k * to_stride) = *(row *)(from + k * from_stride);
#define COPY8 COPY(0) COPY(1) COPY(2) COPY(3) COPY(4) COPY(5) COPY(6) COPY(7)

// For each pointer: three times the stride, and one anchor.
// X86-LABEL: block:
// X86-COUNT-4: {{lea|add|sub|mul|shl}}
// X86-NOT: {{lea|add|sub|mul|shl}}
// X86: retq
// ARM-LABEL: block:
// ARM-NOT: mul
// ARM: ret
// REMARK-COUNT-2: rows.c:[[@LINE+1]]:{{.*}} 8 strided rows chained
void block(char *to, int to_stride, const char *from, int from_stride) { COPY8 }

// One anchor and one increment for each pointer. Stock adds the stride to reach each row.
// X86-LABEL: columns:
// X86: Inner Loop Header
// X86-COUNT-4: {{lea|add}}
// X86-NOT: {{lea|add|Reload}}
// X86: jne
void columns(char *to, long to_stride, const char *from, long from_stride, int count) {
#pragma nounroll
  for (; count; count--, to += 16, from += 16) {
    COPY8
  }
}

// Three rows share one index.
void blur(float *restrict to, const float *from, long stride, long count) {
  for (long i = 0; i < count; i++)
    // REMARK: rows.c:[[@LINE+1]]:{{.*}} 3 strided rows are as cheap without a chain
    to[i] = from[i] + from[i + stride] + from[i + 2 * stride];
}

// Constant offsets fold into the addresses.
// REMARK-NOT: chained
void fixed(char *to, const char *from) {
  enum { to_stride = 32, from_stride = 48 };
  COPY8
}
