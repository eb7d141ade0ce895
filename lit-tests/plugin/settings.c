// A setting comes from an option or a variable, the option wins, and a bad one stops the compile.
// RUN: env RVTTI_PASSES=NONE %clang -O2 -c %s -o %t.o
// RUN: env RVTTI_PASSES=nonw %clang -O2 -mllvm -rvtti-passes=none -c %s -o %t.o
// RUN: env RVTTI_PASSES=nonw not %clang -O2 -c %s -o %t.o 2>&1 | FileCheck %s -DFROM=RVTTI_PASSES
// RUN: not %clang -O0 -mllvm -rvtti-passes=nonw -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s -DFROM=-rvtti-passes
// RUN: not %opt -rvtti-passes=nonw -passes=verify /dev/null -S 2>&1 \
// RUN:   | FileCheck %s -DFROM=-rvtti-passes
// CHECK: rvtti: [[FROM]]: unknown pass `nonw`; did you mean `none`?
// CHECK-NOT: PLEASE
int answer(void) { return 6 * 7; }
