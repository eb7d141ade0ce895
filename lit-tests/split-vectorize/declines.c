// DEFINE: %{cc} = %clang --target=x86_64-linux -march=x86-64-v3 -ffreestanding -c %s -o %t.o \
// DEFINE:   -Rpass=rvtti-split-vectorize -fno-caret-diagnostics -w
// DEFINE: %{only} = 2>&1 | FileCheck %s --implicit-check-not=remark --check-prefixes
// RUN: %{cc} -O2 %{only}=BLOCK,LOOP
// RUN: %{cc} -O2 -fno-slp-vectorize %{only}=LOOP
// RUN: %{cc} -O2 -fno-vectorize %{only}=BLOCK
// RUN: %{cc} -O1 2>&1 | count 0
// RUN: %{cc} -Os 2>&1 | count 0
// RUN: %{cc} -Oz 2>&1 | count 0
// RUN: %{cc} -O2 -mno-implicit-float 2>&1 | count 0
// RUN: %{cc} -O2 -mno-sse2 2>&1 | count 0
// RUN: %{cc} -O2 -ffp-model=strict 2>&1 | count 0
// RUN: %{cc} -O2 -fsanitize=address 2>&1 | count 0
// RUN: %{cc} -O2 -fsanitize=memory 2>&1 | count 0
// RUN: %{cc} -O2 -fsanitize=thread 2>&1 | count 0
// RUN: %{cc} -O2 -mllvm -rvtti-passes=-split-vectorize 2>&1 | count 0
// RUN: %if llvm-22 %{ %{cc} -O2 -mllvm -opt-disable=rvtti-split-vectorize 2>&1 | count 0 %}
// RUN: %{cc} -O2 -mllvm -opt-bisect-limit=0 2>&1 | FileCheck %s --check-prefix=BISECT \
// RUN:   --implicit-check-not=remark
// BISECT: NOT running pass ({{[0-9]+}}) rvtti-split-vectorize on block
#include "Inputs/kernels.h"

#define SMOOTH to[i] = (from[i] + 2 * from[i + 1] + from[i + 2] + 2) >> 2
#define ROW _Pragma("unroll") EACH(i, 16)

// BLOCK: declines.c:[[@LINE+1]]:{{.*}} remark: vectorized a block
void block(uint8_t *to, uint8_t *from) { ROW SMOOTH; }

// LOOP: declines.c:[[@LINE+1]]:{{.*}} remark: vectorized a loop
void loop(uint8_t *to, uint8_t *from, int count) { EACH(i, count) SMOOTH; }

__attribute__((optnone)) void not_optimized(uint8_t *to, uint8_t *from) { ROW SMOOTH; }
__attribute__((minsize)) void small(uint8_t *to, uint8_t *from) { ROW SMOOTH; }

void loads_volatile(uint8_t *to, volatile uint8_t *from) { ROW SMOOTH; }
void stores_volatile(volatile uint8_t *to, uint8_t *from) { ROW SMOOTH; }
void loads_atomic(uint8_t *to, _Atomic uint8_t *from) { ROW SMOOTH; }

void stores_relaxed(uint8_t *to, uint8_t *from) {
  ROW __atomic_store_n(to + i, (from[i] + from[i + 1] + 1) >> 1, __ATOMIC_RELAXED);
}

void is_disabled(uint8_t *to, uint8_t *from, int count) {
#pragma clang loop vectorize(disable)
  EACH(i, count) SMOOTH;
}

void has_a_width(uint8_t *to, uint8_t *from, int count) {
#pragma clang loop vectorize_width(4)
  EACH(i, count) SMOOTH;
}
