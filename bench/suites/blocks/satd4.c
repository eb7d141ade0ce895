/* Half the sum of the absolute 4x4 Hadamard coefficients of a block difference. */
#include <stdint.h>
#include <stdlib.h>
int satd4(const uint8_t *a, int a_stride, const uint8_t *b, int b_stride) {
  int m[4][4], total = 0;
  for (int y = 0; y < 4; y++, a += a_stride, b += b_stride) {
    int d0 = a[0] - b[0], d1 = a[1] - b[1], d2 = a[2] - b[2], d3 = a[3] - b[3];
    m[y][0] = (d0 + d1) + (d2 + d3);
    m[y][1] = (d0 - d1) + (d2 - d3);
    m[y][2] = (d0 + d1) - (d2 + d3);
    m[y][3] = (d0 - d1) - (d2 - d3);
  }
  for (int x = 0; x < 4; x++) {
    int top = m[0][x] + m[1][x], top_gap = m[0][x] - m[1][x];
    int bottom = m[2][x] + m[3][x], bottom_gap = m[2][x] - m[3][x];
    total += abs(top + bottom) + abs(top - bottom) + abs(top_gap + bottom_gap) +
             abs(top_gap - bottom_gap);
  }
  return (total + 1) >> 1;
}
