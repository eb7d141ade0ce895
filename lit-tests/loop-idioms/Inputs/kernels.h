// Each kernel has the same arguments, so that one driver can call them all. The first word of a
// name says what data it needs.
#include <stddef.h>
#include <stdint.h>

#define KERNEL(name, T) long name(T *to, T *a, T *b, size_t count, int bound)
#define EACH(T, i) for (T i = 0; i < (T)count; i++)

#define KERNELS(X)                                                                                 \
  X(search_either, uint8_t)                                                                        \
  X(search_switch, uint8_t)                                                                        \
  X(search_letters, int8_t)                                                                        \
  X(search_length, uint16_t)                                                                       \
  X(search_mismatch, uint8_t)                                                                      \
  X(search_strings, uint8_t)                                                                       \
  X(search_descent, int32_t)                                                                       \
  X(search_backwards, uint8_t)                                                                     \
  X(search_between, int32_t)                                                                       \
  X(least_first, int32_t)                                                                          \
  X(greatest_last, uint8_t)                                                                        \
  X(greatest_through_index, float)                                                                 \
  X(least_last_float, float)                                                                       \
  X(least_pointer, int16_t)                                                                        \
  X(least_and_greatest, int32_t)                                                                   \
  X(greatest_magnitude, float)                                                                     \
  X(least_checked, int32_t)                                                                        \
  X(keep_changes, int32_t)                                                                         \
  X(keep_above, int32_t)                                                                           \
  X(keep_without_branch, int32_t)                                                                  \
  X(keep_bytes, uint8_t)                                                                           \
  X(keep_indices, uint32_t)                                                                        \
  X(keep_in_place, int16_t)                                                                        \
  X(keep_other, int64_t)                                                                           \
  X(spread_some, int32_t)                                                                          \
  X(spread_all, int16_t)                                                                           \
  X(sum_of_sums, uint8_t)                                                                          \
  X(sum_of_remainders, uint8_t)                                                                    \
  X(sum_by_subtraction, uint8_t)                                                                   \
  X(divide_signed, int32_t)                                                                        \
  X(divide_unsigned, uint32_t)                                                                     \
  X(divide_unless_zero, int16_t)

#define DECLARE(name, T) __attribute__((noinline)) KERNEL(name, T);
KERNELS(DECLARE)

KERNEL(search_either, uint8_t) {
  EACH(int, i) if (a[i] == '"' || a[i] == 0) return i;
  return -1;
}

KERNEL(search_switch, uint8_t) {
  EACH(size_t, i) switch (a[i]) {
  case 0:
  case '<':
  case 200:
    return i;
  }
  return -1;
}

KERNEL(search_letters, int8_t) {
  EACH(size_t, i) if ((unsigned)(a[i] - 'a') > 25) return i;
  return -1;
}

KERNEL(search_length, uint16_t) {
  uint16_t *end = a;
  while (count && *end > 1)
    end++;
  return end - a;
}

KERNEL(search_mismatch, uint8_t) {
  unsigned i = 0;
  while (i < (unsigned)count && a[i] == b[i])
    i++;
  return i;
}

KERNEL(search_strings, uint8_t) {
  if (!count)
    return 0;
  while (*a && *a == *b)
    a++, b++;
  return *a - *b;
}

KERNEL(search_descent, int32_t) {
  for (size_t i = 1; i < count; i++)
    if (a[i] < a[i - 1] - 50)
      return i;
  return -1;
}

KERNEL(search_backwards, uint8_t) {
  for (size_t i = count; i-- > 0;)
    if (a[i] == 1)
      return i;
  return -1;
}

KERNEL(search_between, int32_t) {
  int32_t *volatile hidden = a + count, *end = hidden, *at = a;
  while (at != end && *at != bound)
    at++;
  return at - a;
}

KERNEL(least_first, int32_t) {
  int best = bound, at = -1;
  EACH(int, i) if (a[i] < best) best = a[i], at = i;
  return at ^ best;
}

KERNEL(greatest_last, uint8_t) {
  int best = bound, at = -1;
  EACH(int, i) if (a[i] >= best) best = a[i], at = i;
  return at;
}

KERNEL(greatest_through_index, float) {
  size_t at = 0;
  EACH(size_t, i) if (a[i] > a[at]) at = i;
  return at;
}

KERNEL(least_last_float, float) {
  float best = __builtin_inff();
  long at = -1;
  EACH(long, i) if (a[i] <= best) best = a[i], at = i;
  return at;
}

KERNEL(least_pointer, int16_t) {
  int16_t *best = a;
  for (int16_t *at = a; at != a + count; at++)
    if (*at < *best)
      best = at;
  return best - a;
}

KERNEL(least_and_greatest, int32_t) {
  int low = bound, high = bound, lowest = 0, highest = 0;
  EACH(int, i) {
    if (a[i] < low)
      low = a[i], lowest = i;
    if (a[i] >= high)
      high = a[i], highest = i;
  }
  return lowest * 5000 + highest;
}

KERNEL(greatest_magnitude, float) {
  size_t at = 0;
  EACH(size_t, i) if (__builtin_fabsf(a[i]) > __builtin_fabsf(a[at])) at = i;
  return at;
}

KERNEL(least_checked, int32_t) {
  size_t at = 0, length = count - count / 3 * bound;
  EACH(size_t, i) {
    if (at >= length)
      return -i;
    if (a[i] < a[at])
      at = i;
  }
  return at;
}

KERNEL(keep_changes, int32_t) {
  int32_t *end = to, previous = bound;
  EACH(size_t, i) {
    int32_t own = a[i];
    if (own != previous)
      *end++ = own;
    previous = own;
  }
  return end - to;
}

KERNEL(keep_above, int32_t) {
  int kept = 0;
  EACH(int, i) if (a[i] > bound) to[kept++] = a[i];
  return kept;
}

KERNEL(keep_without_branch, int32_t) {
  size_t kept = 0;
  EACH(size_t, i) to[kept] = a[i], kept += a[i] > bound;
  return kept;
}

KERNEL(keep_bytes, uint8_t) {
  uint8_t *end = to;
  for (uint8_t *at = a; at != a + count; at++)
    if (*at > (uint8_t)bound)
      *end++ = *at;
  return end - to;
}

KERNEL(keep_indices, uint32_t) {
  unsigned kept = 0;
  EACH(unsigned, i) if ((int32_t)a[i] > bound) to[kept++] = i;
  return kept;
}

KERNEL(keep_in_place, int16_t) {
  size_t kept = 0;
  EACH(size_t, i) if (a[i] > (int16_t)bound) a[kept++] = a[i];
  return kept;
}

KERNEL(keep_other, int64_t) {
  long kept = 0;
  EACH(long, i) if (a[i] > bound) to[kept++] = b[i];
  return kept;
}

KERNEL(spread_some, int32_t) {
  int used = 0;
  EACH(int, i) if (a[i] > bound) to[i] = b[used++];
  return used;
}

KERNEL(spread_all, int16_t) {
  int16_t *next = b;
  EACH(size_t, i) to[i] = a[i] > (int16_t)bound ? *next++ : 0;
  return next - b;
}

KERNEL(sum_of_sums, uint8_t) {
  uint32_t low = 1, high = 0;
  EACH(size_t, i) low += a[i], high += low;
  return low ^ high;
}

KERNEL(sum_of_remainders, uint8_t) {
  uint32_t low = bound, high = 0;
  EACH(size_t, i) low = (low + a[i]) % 65521, high = (high + low) % 65521;
  return high << 16 | low;
}

KERNEL(sum_by_subtraction, uint8_t) {
  uint32_t low = 254, high = 0;
  EACH(size_t, i) {
    low += a[i];
    low = low < 255 ? low : low - 255;
    high += low;
    if (high >= 255)
      high -= 255;
  }
  return high << 8 | low;
}

KERNEL(divide_signed, int32_t) {
  EACH(size_t, i) to[i] = a[i] / ((b[i] | 1) & ~2);
  return 0;
}

KERNEL(divide_unsigned, uint32_t) {
  EACH(size_t, i) to[i] = a[i] % (b[i] | 1);
  return 0;
}

KERNEL(divide_unless_zero, int16_t) {
  EACH(size_t, i) {
    int dividend = a[i];
    to[i] = b[i] ? dividend / b[i] : dividend;
  }
  return 0;
}
