/* Adds a signed amount to the colours of 4x4 RGBA pixels, and keeps alpha. */
#include <stdint.h>
struct pixel {
  uint8_t r, g, b, a;
};
static uint8_t saturate(int value) { return value > 255 ? 255 : value < 0 ? 0 : value; }
void brighten_rgba(struct pixel *out, const struct pixel *in, int pitch, short amount) {
  for (int row = 0; row != 4; ++row)
    for (int column = 0; column != 4; ++column) {
      struct pixel p = in[row * pitch + column];
      out[row * pitch + column] = (struct pixel){saturate(p.r + amount), saturate(p.g + amount),
                                                 saturate(p.b + amount), p.a};
    }
}
