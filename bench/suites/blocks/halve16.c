/* Shrinks 16x16 pixels to 8x8 by the rounded mean of each 2x2 square. */
typedef unsigned char pixel;
void halve16(pixel *small, unsigned small_pitch, const pixel *large, unsigned large_pitch) {
  for (const pixel *end = large + 16 * large_pitch; large != end; large += 2 * large_pitch) {
    const pixel *upper = large, *lower = large + large_pitch;
    pixel *out = small;
    for (int n = 8; n > 0; n--, upper += 2, lower += 2)
      *out++ = (upper[0] + upper[1] + lower[0] + lower[1] + 2) >> 2;
    small += small_pitch;
  }
}
