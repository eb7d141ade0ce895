#include <immintrin.h>
#define fft4 fft4_scalar
#include "../fft4.c"
#undef fft4
static inline __m256 vm(__m256 a, __m256 b) {
  return _mm256_addsub_ps(a * _mm256_moveldup_ps(b),
                          _mm256_permute_ps(a, 0xb1) * _mm256_movehdup_ps(b));
}
#define L(p) _mm256_loadu_ps((const float *)(p))
#define S(p, v) _mm256_storeu_ps((float *)(p), v)
void fft4(cpx *x, const cpx *tw, int m) {
  if (m & 3 || (x < tw + 3 * m && tw < x + 4 * m)) {
    fft4_scalar(x, tw, m);
    return;
  }
  for (long k = 0; k < m; k += 4) {
    __m256 a = L(x + k), b = vm(L(x + k + m), L(tw + k)), c = vm(L(x + k + 2 * m), L(tw + k + m)),
           d = vm(L(x + k + 3 * m), L(tw + k + 2 * m));
    __m256 s0 = a + c, s1 = a - c, s2 = b + d, s3 = _mm256_permute_ps(b - d, 0xb1), p = s1 + s3,
           q = s1 - s3;
    S(x + k, s0 + s2);
    S(x + k + m, _mm256_blend_ps(p, q, 0xaa));
    S(x + k + 2 * m, s0 - s2);
    S(x + k + 3 * m, _mm256_blend_ps(q, p, 0xaa));
  }
}
