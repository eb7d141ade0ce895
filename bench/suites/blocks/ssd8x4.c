/* Sum of squared differences of two 8x4 blocks, a row at a time. */
#include <stdint.h>
static int row_error(const uint8_t *a, const uint8_t *b) {
  int error = 0;
  for (int x = 0; x < 8; x++)
    error += (a[x] - b[x]) * (a[x] - b[x]);
  return error;
}
int ssd8x4(const uint8_t *a, int a_stride, const uint8_t *b, int b_stride) {
  int error = 0;
  for (int y = 0; y < 4; y++)
    error += row_error(a + y * a_stride, b + y * b_stride);
  return error;
}
