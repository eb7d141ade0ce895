/* Averages a 32x32 block of 16-bit pixels into another, in place. */
#include <stddef.h>
#include <stdint.h>
void average32(uint16_t *dst, const uint16_t *src, ptrdiff_t dst_stride, ptrdiff_t src_stride) {
  int rows = 32;
  do {
    for (int x = 0; x < 32; x++)
      dst[x] = (dst[x] + src[x] + 1) >> 1;
    dst += dst_stride;
    src += src_stride;
  } while (--rows);
}
