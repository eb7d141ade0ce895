/* Rounded mean of two 12x8 blocks, each with an int stride of its own. */
#include <stdint.h>
void average12(uint8_t *dst, int dst_stride, const uint8_t *a, int a_stride, const uint8_t *b,
               int b_stride) {
  for (int y = 0; y < 8; y++, dst += dst_stride, a += a_stride, b += b_stride)
    for (int x = 0; x < 12; x++)
      dst[x] = (a[x] + b[x] + 1) >> 1;
}
