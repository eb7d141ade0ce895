/* Blends a second prediction into an 8x4 block, with weights that sum to 64. */
#include <stdint.h>
void biweight8x4(uint8_t *block, const uint8_t *other, int stride, uint8_t weight) {
  for (int y = 0; y < 4; y++)
    for (int x = 0; x < 8; x++) {
      int at = y * stride + x;
      int v = (block[at] * weight + other[at] * (64 - weight) + 32) >> 6;
      block[at] = v > 255 ? 255 : v < 0 ? 0 : v;
    }
}
