/* Takes rows of 10-bit pixels to 8 bits with an ordered dither; the width is given. */
#include <stdint.h>
void dither_rows(uint8_t *out, const uint16_t *in, int pitch, int width, int height) {
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++) {
      int value = (in[y * pitch + x] + (x & 1) * 2 + 1) >> 2;
      out[y * pitch + x] = value < 255 ? value : 255;
    }
}
