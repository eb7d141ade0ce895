#include "tr8.h"
#include <stdint.h>
#define transpose8 __attribute__((noinline)) transpose8_scalar
#include "../transpose8.c"
#undef transpose8
void transpose8(float *o, const float *a) {
  if ((uintptr_t)o - (uintptr_t)a + 255 < 511) {
    transpose8_scalar(o, a);
    return;
  }
  __m256 r[8];
  for (int i = 0; i < 8; i++)
    r[i] = _mm256_loadu_ps(a + 8 * i);
  tr8(r);
  for (int i = 0; i < 8; i++)
    _mm256_storeu_ps(o + 8 * i, r[i]);
}
