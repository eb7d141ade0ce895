/* The sum of the magnitudes of both Sobel gradients, for 8x4 pixels. */
#include <stdint.h>
#include <stdlib.h>
#define AT(dx, dy) in[(y + (dy)) * pitch + x + (dx)]
void sobel8(uint16_t out[4][8], const uint8_t *in, int pitch) {
  for (int y = 0; y < 4; y++)
    for (int x = 0; x < 8; x++) {
      int across = AT(2, 0) + 2 * AT(2, 1) + AT(2, 2) - AT(0, 0) - 2 * AT(0, 1) - AT(0, 2);
      int down = AT(0, 2) + 2 * AT(1, 2) + AT(2, 2) - AT(0, 0) - 2 * AT(1, 0) - AT(2, 0);
      out[y][x] = abs(across) + abs(down);
    }
}
