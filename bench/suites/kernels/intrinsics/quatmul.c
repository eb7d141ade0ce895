#include <immintrin.h>
#define quatmul quatmul_scalar
#include "../quatmul.c"
#undef quatmul
#define P _mm256_permute_ps
#define SG(a, b, c, d) _mm256_setr_ps(a, b, c, d, a, b, c, d)
void quatmul(quat *o, const quat *pa, const quat *pb, int n) {
  if (n & 1 || (o < pa + n && pa < o + n) || (o < pb + n && pb < o + n)) {
    quatmul_scalar(o, pa, pb, n);
    return;
  }
  for (long i = 0; i < n; i += 2) { /* x-y == x+(-y) exactly */
    __m256 a = _mm256_loadu_ps(&pa[i].x), b = _mm256_loadu_ps(&pb[i].x), r = P(a, 0xff) * b;
    r += _mm256_xor_ps(P(a, 0) * P(b, 0x1b), SG(0, -0.f, 0, -0.f));
    r += _mm256_xor_ps(P(a, 0x55) * P(b, 0x4e), SG(0, 0, -0.f, -0.f));
    r += _mm256_xor_ps(P(a, 0xaa) * P(b, 0xb1), SG(-0.f, 0, 0, -0.f));
    _mm256_storeu_ps(&o[i].x, r);
  }
}
