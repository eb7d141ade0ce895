/* Transposes 8x8 16-bit coefficients by swapping across the diagonal. */
#include <stdint.h>
void transpose8_in_place(int16_t block[64]) {
  for (int i = 1; i < 8; i++)
    for (int j = 0; j < i; j++) {
      int16_t t = block[i * 8 + j];
      block[i * 8 + j] = block[j * 8 + i];
      block[j * 8 + i] = t;
    }
}
