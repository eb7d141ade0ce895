/* Filters 8x8 pixels along their rows with four taps from a table. */
#include <stdint.h>
void fourtap8(uint8_t *out, int out_pitch, const uint8_t *in, int in_pitch, const int8_t taps[4]) {
  int rows = 8;
  do {
    for (unsigned x = 0; x < 8; x++) {
      int sum = 32;
      for (int k = 0; k < 4; k++)
        sum += taps[k] * in[x + k];
      sum >>= 6;
      out[x] = (unsigned)sum > 255 ? ~sum >> 31 : sum;
    }
    out += out_pitch;
    in += in_pitch;
  } while (--rows);
}
