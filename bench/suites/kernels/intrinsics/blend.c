/* Lanes stay in memory (RGBA) order. s*a+d*(255-a)+127 <= 65152 fits u16: needs a relational range
 * fact. */
#include <immintrin.h>
#define blend blend_scalar
#include "../blend.c"
#undef blend
typedef uint16_t v16 __attribute__((vector_size(32)));
void blend(uint8_t *d, const uint8_t *s, int n) {
  long i = 0;
  if (d + 4L * n <= s || s + 4L * n <= d)
    for (; i + 8 <= n; i += 8) {
      __m256i S = _mm256_loadu_si256((const __m256i *)(s + 4 * i)),
              D = _mm256_loadu_si256((__m256i *)(d + 4 * i)), z = _mm256_setzero_si256();
      __m256i m = _mm256_setr_epi8(3, -1, 3, -1, 3, -1, 3, -1, 7, -1, 7, -1, 7, -1, 7, -1, 3, -1, 3,
                                   -1, 3, -1, 3, -1, 7, -1, 7, -1, 7, -1, 7, -1);
      v16 al = (v16)_mm256_shuffle_epi8(S, m),
          ah = (v16)_mm256_shuffle_epi8(S, (__m256i)((v16)m + 8));
      v16 l = ((v16)_mm256_unpacklo_epi8(S, z) * al + (v16)_mm256_unpacklo_epi8(D, z) * (al ^ 255) +
               127) /
              255;
      v16 h = ((v16)_mm256_unpackhi_epi8(S, z) * ah + (v16)_mm256_unpackhi_epi8(D, z) * (ah ^ 255) +
               127) /
              255;
      _mm256_storeu_si256((__m256i *)(d + 4 * i), _mm256_packus_epi16((__m256i)l, (__m256i)h));
    }
  blend_scalar(d + 4 * i, s + 4 * i, n - i);
}
