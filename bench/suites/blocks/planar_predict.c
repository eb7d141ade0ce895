/* Planar prediction of 8x8 pixels: the mean of a horizontal and a vertical ramp. */
#include <stddef.h>
#include <stdint.h>
enum { N = 8 };
void planar_predict(uint8_t *out, size_t pitch, const uint8_t *top, const uint8_t *left) {
  for (size_t y = 0; y < N; y++)
    for (size_t x = 0; x < N; x++) {
      unsigned across = (N - 1 - x) * left[y] + (x + 1) * top[N];
      unsigned down = (N - 1 - y) * top[x] + (y + 1) * left[N];
      out[x + pitch * y] = (across + down + N) / (2 * N);
    }
}
