/* The weighted absolute error of 16x8 pixels. */
#include <stdint.h>
uint32_t masked_error(const uint8_t *a, const uint8_t *b, const uint8_t *weights, int64_t pitch) {
  uint32_t total = 0;
  for (int64_t y = 0; y < 8; ++y)
    for (int64_t x = 0; x < 16; ++x) {
      int difference = a[y * pitch + x] - b[y * pitch + x];
      total += (difference < 0 ? -difference : difference) * (weights[y * 16 + x] >> 2);
    }
  return total;
}
