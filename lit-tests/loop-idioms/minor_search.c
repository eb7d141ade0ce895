// RUN: %clang -O3 -c %s -o /dev/null -Rpass=rvtti -Rpass-missed=rvtti-split 2>&1 | FileCheck %s
// RUN: %clang -O3 -c %s -o /dev/null -Rpass=rvtti -DHOT 2>&1 | FileCheck %s --check-prefix=HOT

// CHECK: this search is a small part of a function that is not hot
// CHECK-NOT: vectorized a search
// HOT: vectorized a search
void other_work(int);

#ifdef HOT
__attribute__((hot))
#endif
int mostly_other_work(const int *table, int count, int key) {
#pragma unroll
  for (int i = 0; i < 300; i++)
    other_work(i);
  for (int i = 0; i < count; i++)
    if (table[i] == key)
      return i;
  return -1;
}
