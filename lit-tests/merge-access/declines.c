// RUN: %clang -O2 -fno-slp-vectorize -S -emit-llvm %s -o %t.ll -Rpass=rvtti-merge \
// RUN:   -Rpass-missed=rvtti-merge 2>&1 | FileCheck %s --implicit-check-not=remark
// DEFINE: %{passed} = %clang -O2 -c %s -o %t.o -DPLAIN -Rpass=rvtti-merge
// RUN: %{passed} 2>&1 | grep merged
// RUN: %{passed} -fsanitize=address 2>&1 | count 0
// RUN: %{passed} --target=aarch64_be-linux-gnu 2>&1 | count 0
// RUN: %{passed} --target=riscv64-linux-gnu 2>&1 | count 0
typedef unsigned char byte;
void may_not_return(void);

#ifdef PLAIN
void plain(byte *p, unsigned v) { p[0] = v >> 24, p[1] = v >> 16, p[2] = v >> 8, p[3] = v; }
#endif

// CHECK: declines.c:[[@LINE+1]]:{{.*}} remark: stores not merged: what lies between them
void read_between(byte *p, byte *q, unsigned v) { p[0] = v, p[9] = *q, p[1] = v >> 8; }

// CHECK: declines.c:[[@LINE+1]]:{{.*}} remark: stores not merged: what lies between them
void call_between(byte *p, unsigned v) { p[0] = v, may_not_return(), p[1] = v >> 8; }

int write_between(byte *p, byte *q) {
  int low = p[0];
  *q = 0;
  return low | p[1] << 8;
}

void is_volatile(volatile byte *p, unsigned v) { p[0] = v, p[1] = v >> 8; }
void is_atomic(_Atomic byte *p, unsigned v) { p[0] = v, p[1] = v >> 8; }
void has_a_gap(byte *p, unsigned v) { p[0] = v, p[2] = v >> 8; }

// The second byte may not exist.
int may_end(const byte *p) { return p[0] == 'o' && p[1] == 'k'; }

// A wide load would wait for the narrow store.
int just_stored(byte *p, byte *q) { return p[1] = 1, *q = 2, p[0] << 8 | p[1]; }
