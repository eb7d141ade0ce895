/* H.264's forward 4x4 core transform of the difference of two blocks. */
#include <stdint.h>
void fdct4(int16_t *coefficients, const uint8_t *source, int source_stride,
           const uint8_t *prediction, int prediction_stride) {
  int rows[4][4];
  for (int y = 0; y < 4; y++, source += source_stride, prediction += prediction_stride) {
    int e[4];
    for (int x = 0; x < 4; x++)
      e[x] = source[x] - prediction[x];
    int outer = e[0] + e[3], inner = e[1] + e[2], outer_gap = e[0] - e[3], inner_gap = e[1] - e[2];
    rows[y][0] = outer + inner;
    rows[y][1] = 2 * outer_gap + inner_gap;
    rows[y][2] = outer - inner;
    rows[y][3] = outer_gap - 2 * inner_gap;
  }
  for (int x = 0; x < 4; x++) {
    int outer = rows[0][x] + rows[3][x], inner = rows[1][x] + rows[2][x];
    int outer_gap = rows[0][x] - rows[3][x], inner_gap = rows[1][x] - rows[2][x];
    coefficients[x] = outer + inner;
    coefficients[4 + x] = 2 * outer_gap + inner_gap;
    coefficients[8 + x] = outer - inner;
    coefficients[12 + x] = outer_gap - 2 * inner_gap;
  }
}
