// RUN: %clang -O3 --target=aarch64-linux-gnu -S %s -o - | FileCheck %s --check-prefix=ARM
// RUN: %if rvv-length-loops %{ %clang -O3 --target=riscv64-linux-gnu -march=rva23u64 -S %s -o - \
// RUN:   | FileCheck %s --check-prefix=RVV %}
typedef float __attribute__((vector_size(16))) quad;
#define ROW(p) (*(quad *)((char *)p + low) + *(quad *)((char *)p + high) + p[0] + p[1])

// ARM-LABEL: three_rows:
// ARM-NOT: {{[[:space:]]add}}
// ARM: ldp {{.*}}], #32
// ARM-NOT: {{[[:space:]]add}}
// ARM: ldp {{.*}}], #32
// ARM-NOT: {{[[:space:]]add}}
// ARM: ldp {{.*}}], #32
// ARM-NOT: {{[[:space:]]add}}
// ARM: ret
void three_rows(quad *out, quad *a, quad *b, quad *c, long low, long high, int count) {
  do {
    *out++ = ROW(a) + ROW(b) + ROW(c);
    a += 2, b += 2, c += 2;
  } while (--count);
}

// RVV-LABEL: axpy:
// RVV: vsetvli [[LENGTH:a.]]
// RVV-NOT: add
// RVV: vse32.v {{.*}}(a0)
// RVV-DAG: sh2add a0, [[LENGTH]], a0
// RVV-DAG: sh2add a1, [[LENGTH]], a1
// RVV-NOT: add
// RVV: bnez
void axpy(int *restrict y, const int *x, int k, long count) {
  for (long i = 0; i < count; i++)
    y[i] += k * x[i];
}
