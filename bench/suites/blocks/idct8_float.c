/* Inverse 8x8 DCT in floats: rows into the output, then its columns in place. */
static const float C1 = .490393f, C2 = .461940f, C3 = .415735f, C4 = .353553f, C5 = .277785f,
                   C6 = .191342f, C7 = .097545f;
#define INVERSE(out, in, step)                                                                     \
  do {                                                                                             \
    float x0 = (in)[0], x1 = (in)[step], x2 = (in)[2 * step], x3 = (in)[3 * step];                 \
    float x4 = (in)[4 * step], x5 = (in)[5 * step], x6 = (in)[6 * step], x7 = (in)[7 * step];      \
    float p = C4 * (x0 + x4), q = C4 * (x0 - x4), r = C2 * x2 + C6 * x6, s = C6 * x2 - C2 * x6;    \
    float even[4] = {p + r, q + s, q - s, p - r};                                                  \
    float odd[4] = {C1 * x1 + C3 * x3 + C5 * x5 + C7 * x7, C3 * x1 - C7 * x3 - C1 * x5 - C5 * x7,  \
                    C5 * x1 - C1 * x3 + C7 * x5 + C3 * x7, C7 * x1 - C5 * x3 + C3 * x5 - C1 * x7}; \
    for (int k = 0; k < 4; k++) {                                                                  \
      (out)[k * step] = even[k] + odd[k];                                                          \
      (out)[(7 - k) * step] = even[k] - odd[k];                                                    \
    }                                                                                              \
  } while (0)
void idct8_float(float *out, const float *in) {
  for (int row = 0; row < 8; row++)
    INVERSE(out + 8 * row, in + 8 * row, 1);
  for (int column = 0; column < 8; column++)
    INVERSE(out + column, out + column, 8);
}
