// RUN: %clang -O3 -march=x86-64-v3 -c %s -o /dev/null -Rpass=rvtti-split-vectorize 2>&1 | count 0
#include <stddef.h>

// `b` may be shorter than `a`.
int reads_second_rarely(const char *a, const char *b, int count) {
  for (int i = 0; i < count; i++)
    if (a[i] == 1 && b[i] == 2)
      return i;
  return -1;
}

int is_volatile(const volatile char *a) {
  int i = 0;
  while (a[i] != 1)
    i++;
  return i;
}

int stores_on_the_way(char *to, const char *a, int count) {
  for (int i = 0; i < count; i++)
    if (!(to[i] = a[i]))
      return i;
  return -1;
}

int is_short(const char *a) {
#pragma nounroll
  for (int i = 0; i < 8; i++)
    if (a[i] == 1)
      return i;
  return -1;
}

int is_directed(const char *a, int count) {
#pragma clang loop vectorize(disable)
  for (int i = 0; i < count; i++)
    if (a[i] == 1)
      return i;
  return -1;
}

// A NaN wins here, and is then beaten by anything.
int lets_nan_win(const float *a, int count) {
  float best = a[0];
  int at = 0;
  for (int i = 1; i < count; i++)
    if (!(a[i] >= best))
      best = a[i], at = i;
  return at;
}

// Every record counts, not only the last.
int counts_records(const int *a, int count) {
  int best = a[0], records = 0;
  for (int i = 1; i < count; i++)
    if (a[i] < best)
      best = a[i], records++;
  return records;
}

size_t leaves_gaps(int *to, const int *a, size_t count) {
  size_t at = 0;
  for (size_t i = 0; i < count; i++)
    if (a[i] > 0)
      to[at] = a[i], at += 2;
  return at;
}

size_t stores_more_than_it_keeps(int *to, const int *a, size_t count) {
  size_t at = 0;
  for (size_t i = 0; i < count; i++)
    if (a[i] > 0)
      to[at] = a[i], at += a[i] & 1;
  return at;
}

// One subtraction is not always enough, so this is no remainder.
unsigned subtracts_too_little(const unsigned char *a, int count) {
  unsigned sum = 0;
  for (int i = 0; i < count; i++)
    sum += a[i], sum = sum < 254 ? sum : sum - 254;
  return sum;
}

// A double has too few bits.
void divides_longs(long long *restrict to, const long long *a, const long long *b, int count) {
  for (int i = 0; i < count; i++)
    to[i] = a[i] / b[i];
}

// A sort's searches end after a trip or two.
void partitions(int *low, int *high, int pivot) {
  for (;; low++, high--) {
    while (*low < pivot)
      low++;
    while (pivot < *high)
      high--;
    if (low >= high)
      return;
    int swapped = *low;
    *low = *high, *high = swapped;
  }
}
