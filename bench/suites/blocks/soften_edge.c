/* A deblocking filter along 16 pixels of a horizontal edge, which leaves real edges alone. */
#include <stdlib.h>
static int bound(int value, int low, int high) {
  if (value < low)
    return low;
  return value > high ? high : value;
}
void soften_edge(unsigned char *edge, int pitch, int threshold, int limit) {
  for (int i = 0; i < 16; i++, edge++) {
    int far_above = edge[-2 * pitch], above = edge[-pitch], below = edge[0],
        far_below = edge[pitch];
    if (abs(above - below) >= threshold)
      continue;
    int step = bound((4 * (below - above) + far_above - far_below + 4) >> 3, -limit, limit);
    edge[-pitch] = bound(above + step, 0, 255);
    edge[0] = bound(below - step, 0, 255);
  }
}
