/* H.264's horizontal half-pixel filter; the width, 4 to 16, is known only at run time. */
#include <stdint.h>
static inline uint8_t saturate(int v) { return v < 0 ? 0 : v > 255 ? 255 : v; }
void sixtap_rows(uint8_t *dst, int dst_stride, const uint8_t *src, int src_stride, int width,
                 int height) {
  while (height--) {
    for (int x = 0; x < width; x++) {
      const uint8_t *p = src + x;
      dst[x] = saturate((p[-2] + p[3] - 5 * (p[-1] + p[2]) + 20 * (p[0] + p[1]) + 16) >> 5);
    }
    src += src_stride;
    dst += dst_stride;
  }
}
