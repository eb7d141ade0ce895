/* Blends two 8x8 blocks through a 6-bit mask, unrolled by macro. */
#include <stdint.h>
#define ONE(x) out[x] = (uint8_t)(((mask[x] & 63) * a[x] + (64 - (mask[x] & 63)) * b[x] + 32) >> 6)
#define FOUR(x) ONE(x), ONE(x + 1), ONE(x + 2), ONE(x + 3)
void mask_blend(uint8_t *out, const uint8_t *a, const uint8_t *b, const uint8_t *mask,
                uint32_t pitch) {
  for (uint32_t rows = 8; rows; rows--) {
    FOUR(0), FOUR(4);
    out += pitch, a += pitch, b += pitch, mask += 8;
  }
}
