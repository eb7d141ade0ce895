/* Quantizes 4x4 coefficients in place, branching on the sign; says whether any is left. */
#include <stdint.h>
int quantize4(int16_t *block, const uint16_t *scale, const uint16_t *rounding) {
  int any = 0;
  for (int i = 0; i < 16; i++) {
    if (block[i] < 0)
      block[i] = -(int)((uint32_t)(rounding[i] - block[i]) * scale[i] >> 16);
    else
      block[i] = (uint32_t)(rounding[i] + block[i]) * scale[i] >> 16;
    any |= block[i];
  }
  return any != 0;
}
