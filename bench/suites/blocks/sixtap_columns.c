/* A vertical 6-tap filter whose taps, width and height all arrive at run time. */
#include <stdint.h>
void sixtap_columns(uint8_t *dst, int dst_stride, const uint8_t *src, int src_stride,
                    const int8_t *taps, int width, int height) {
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++) {
      int sum = 64;
      for (int k = 0; k < 6; k++)
        sum += taps[k] * src[(y + k) * src_stride + x];
      sum >>= 7;
      dst[y * dst_stride + x] = sum < 0 ? 0 : sum > 255 ? 255 : sum;
    }
}
