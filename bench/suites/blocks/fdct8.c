/* Forward 8x8 DCT by even and odd halves, with HEVC's weights. Each pass writes transposed. */
#include <stdint.h>
static inline void pass(int16_t *out, const int16_t *in, int in_stride, int shift) {
  int half = 1 << (shift - 1);
  for (int line = 0; line < 8; line++, in += in_stride, out++) {
    int even[4], odd[4];
    for (int k = 0; k < 4; k++) {
      even[k] = in[k] + in[7 - k];
      odd[k] = in[k] - in[7 - k];
    }
    int p = even[0] + even[3], q = even[1] + even[2], r = even[0] - even[3], s = even[1] - even[2];
    out[0] = (64 * (p + q) + half) >> shift;
    out[8] = (89 * odd[0] + 75 * odd[1] + 50 * odd[2] + 18 * odd[3] + half) >> shift;
    out[16] = (83 * r + 36 * s + half) >> shift;
    out[24] = (75 * odd[0] - 18 * odd[1] - 89 * odd[2] - 50 * odd[3] + half) >> shift;
    out[32] = (64 * (p - q) + half) >> shift;
    out[40] = (50 * odd[0] - 89 * odd[1] + 18 * odd[2] + 75 * odd[3] + half) >> shift;
    out[48] = (36 * r - 83 * s + half) >> shift;
    out[56] = (18 * odd[0] - 50 * odd[1] + 75 * odd[2] - 89 * odd[3] + half) >> shift;
  }
}
void fdct8(int16_t *coefficients, const int16_t *residual, int stride) {
  int16_t columns[64];
  pass(columns, residual, stride, 2);
  pass(coefficients, columns, 8, 9);
}
