/* Turns an 8x8 tile of 32-bit pixels a quarter turn, with pitches in bytes. */
#include <stdint.h>
#define ROW(type, base, pitch, y) ((type *)((base) + (y) * (pitch)))
void rotate8(char *to, long to_pitch, const char *from, long from_pitch) {
  for (int y = 7; y >= 0; y--)
    for (int x = 0; x < 8; x++)
      ROW(uint32_t, to, to_pitch, x)[7 - y] = ROW(const uint32_t, from, from_pitch, y)[x];
}
