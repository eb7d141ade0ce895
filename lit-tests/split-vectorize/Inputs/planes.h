// Kernels whose pointers may overlap.
#include "kernels.h"

KERNEL void average(PLANE(uint8_t, to), PLANE(uint8_t, from)) {
  BLOCK(4, 16) AT(to) = (AT(to) + AT(from) + 1) >> 1;
}

KERNEL void average_rows(PLANE(uint8_t, to), PLANE(uint8_t, from), int rows) {
  BLOCK(rows, 16) AT(to) = (AT(to) + AT(from) + 1) >> 1;
}

KERNEL void transpose(PLANE(int16_t, to), PLANE(int16_t, from)) {
  BLOCK(4, 4) AT(to) = from[x * from_stride + y] >> 1 ^ AT(to);
}

KERNEL void smooth(uint8_t *to, uint8_t *from, int count) {
  EACH(i, count) to[i] = (from[i] + 2 * from[i + 1] + from[i + 2] + 2) >> 2;
}
