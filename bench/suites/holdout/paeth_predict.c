/* Predicts 8x8 pixels from whichever of three neighbours is nearest to their gradient. */
#include <stddef.h>
#include <stdlib.h>
void paeth_predict(unsigned char *block, ptrdiff_t pitch, const unsigned char *top,
                   const unsigned char *side) {
  const int corner = top[-1];
  for (int y = 0; y < 8; y++, block += pitch) {
    const int left = side[y];
    for (int x = 0; x < 8; x++) {
      const int guess = left + top[x] - corner;
      const int l = abs(guess - left), t = abs(guess - top[x]), c = abs(guess - corner);
      block[x] = l <= t && l <= c ? left : t <= c ? top[x] : corner;
    }
  }
}
