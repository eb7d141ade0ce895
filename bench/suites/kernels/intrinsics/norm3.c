/* A sum of squares is never negative, so sqrtf cannot set errno. */
#include <immintrin.h>
#define norm3 norm3_scalar
#include "../norm3.c"
#undef norm3
void norm3(v3 *p, int n) {
  long i = 0;
  for (; i + 8 <= n; i += 8) {
    float *f = &p[i].x;
    __m256 a = _mm256_loadu2_m128(f + 12, f), b = _mm256_loadu2_m128(f + 16, f + 4),
           c = _mm256_loadu2_m128(f + 20, f + 8);
    __m256 xy = _mm256_shuffle_ps(b, c, 0x9e), yz = _mm256_shuffle_ps(a, b, 0x49);
    __m256 x = _mm256_shuffle_ps(a, xy, 0x8c), y = _mm256_shuffle_ps(yz, xy, 0xd8),
           z = _mm256_shuffle_ps(yz, c, 0xcd);
    __m256 r = 1.0f / _mm256_sqrt_ps(x * x + y * y + z * z);
    _mm256_storeu2_m128(f + 12, f, a * _mm256_permute_ps(r, 0x40));
    _mm256_storeu2_m128(f + 16, f + 4, b * _mm256_permute_ps(r, 0xa5));
    _mm256_storeu2_m128(f + 20, f + 8, c * _mm256_permute_ps(r, 0xfe));
  }
  norm3_scalar(p + i, n - i);
}
