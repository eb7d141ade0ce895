/* Adds a 4x4 residual to a prediction in place, clipped with the usual bit trick. */
#include <stdint.h>
static inline uint8_t clip_byte(int v) { return v & ~255 ? ~v >> 31 & 255 : v; }
void add_residual4(uint8_t *dst, int stride, const int16_t *residual) {
  for (int y = 0; y < 4; y++) {
    for (int x = 0; x < 4; x++)
      dst[x] = clip_byte(dst[x] + *residual++);
    dst += stride;
  }
}
