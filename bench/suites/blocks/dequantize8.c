/* Scales 8x8 levels back up in one flat loop, saturating to 16 bits. */
#include <limits.h>
void dequantize8(short *out, const short *levels, const unsigned char *steps, int shift) {
  const short *const end = levels + 64;
  while (levels < end) {
    int value = (*levels++ * *steps++ * 16 + (1 << shift >> 1)) >> shift;
    *out++ = value > SHRT_MAX ? SHRT_MAX : value < SHRT_MIN ? SHRT_MIN : value;
  }
}
