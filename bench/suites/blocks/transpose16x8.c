/* Turns 16 rows of 8 pixels into 8 rows of 16, as a filter of vertical edges does first. */
#include <stdint.h>
void transpose16x8(uint8_t *dst, int dst_stride, const uint8_t *src, int src_stride) {
  for (int y = 0; y < 16; y++)
    for (int x = 0; x < 8; x++)
      dst[x * dst_stride + y] = src[y * src_stride + x];
}
