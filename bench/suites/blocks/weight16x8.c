/* Explicit weighted prediction of a 16x8 block, with a run-time scale, shift and offset. */
#include <stdint.h>
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
void weight16x8(uint8_t *dst, int dst_stride, const uint8_t *src, int src_stride, int scale,
                int shift, int offset) {
  int rounding = shift ? 1 << (shift - 1) : 0;
  for (int y = 0; y < 8; y++) {
    for (int x = 0; x < 16; x++) {
      int v = ((src[x] * scale + rounding) >> shift) + offset;
      dst[x] = MIN(MAX(v, 0), 255);
    }
    dst += dst_stride;
    src += src_stride;
  }
}
