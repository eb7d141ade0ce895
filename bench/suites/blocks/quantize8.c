/* Dead-zone quantizer for 8x8 coefficients: stores levels and counts those that are not zero. */
#include <stdint.h>
int quantize8(int16_t *levels, const int16_t *coefficients, const uint16_t *reciprocal,
              int dead_zone) {
  int count = 0;
  for (int i = 0; i < 64; i++) {
    int magnitude = coefficients[i] < 0 ? -coefficients[i] : coefficients[i];
    if (magnitude <= dead_zone) {
      levels[i] = 0;
      continue;
    }
    int level = (magnitude * reciprocal[i] + (1 << 14)) >> 16;
    if (level > 127)
      level = 127;
    levels[i] = coefficients[i] < 0 ? -level : level;
    count += level != 0;
  }
  return count;
}
