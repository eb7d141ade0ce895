/* Reconstructs an 8x8 block of 10-bit pixels from a 32-bit residual, clipped with branches. */
#include <stdint.h>
void add_residual8(uint16_t *out, int out_stride, const uint16_t *prediction, int prediction_stride,
                   const int32_t *residual) {
  for (int y = 0; y < 8; y++)
    for (int x = 0; x < 8; x++) {
      int v = prediction[y * prediction_stride + x] + residual[y * 8 + x];
      if (v < 0)
        v = 0;
      else if (v > 1023)
        v = 1023;
      out[y * out_stride + x] = v;
    }
}
