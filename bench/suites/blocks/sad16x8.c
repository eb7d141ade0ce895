/* Sum of absolute differences of two 16x8 blocks. */
#include <stdint.h>
unsigned sad16x8(const uint8_t *a, int a_stride, const uint8_t *b, int b_stride) {
  unsigned total = 0;
  for (int y = 0; y < 8; y++, a += a_stride, b += b_stride)
    for (int x = 0; x < 16; x++)
      total += a[x] > b[x] ? a[x] - b[x] : b[x] - a[x];
  return total;
}
