/* H.264's inverse 4x4 transform, with one helper for both passes, added to the picture. */
#include <stdint.h>
static inline void inverse(int *v, int step) {
  int sum = v[0] + v[2 * step], gap = v[0] - v[2 * step];
  int high = v[step] + (v[3 * step] >> 1), low = (v[step] >> 1) - v[3 * step];
  v[0] = sum + high;
  v[step] = gap + low;
  v[2 * step] = gap - low;
  v[3 * step] = sum - high;
}
void idct4_add(uint8_t *picture, int stride, const int16_t *coefficients) {
  int work[16];
  for (int i = 0; i < 16; i++)
    work[i] = coefficients[i];
  for (int i = 0; i < 4; i++)
    inverse(work + 4 * i, 1);
  for (int i = 0; i < 4; i++)
    inverse(work + i, 4);
  for (int y = 0; y < 4; y++)
    for (int x = 0; x < 4; x++) {
      int v = picture[y * stride + x] + ((work[4 * y + x] + 32) >> 6);
      picture[y * stride + x] = v < 0 ? 0 : v > 255 ? 255 : v;
    }
}
