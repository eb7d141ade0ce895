/* Same 32-bit arithmetic; only transposes and saturating packs are added. */
#include "../idct8.h"
#include "tr8.h"
#include <stdint.h>
typedef int v8 __attribute__((vector_size(32)));
void idct8(uint8_t *out, long stride, const int16_t *in) {
  __m256 w[8];
  __m256i o[8];
#define S1(k) (v8) _mm256_cvtepi16_epi32(_mm_loadu_si128((const __m128i *)(in + 8 * k)))
#define D1(k, v) w[k] = (__m256)(v)
  IDCT1D(v8, S1, D1, 11);
  tr8(w);
#define S2(k) (v8) w[k]
#define D2(k, v) o[k] = (__m256i)((v) + 128)
  IDCT1D(v8, S2, D2, 18);
  __m256i m = _mm256_setr_epi8(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15, 0, 4, 8, 12, 1,
                               5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
#define PK(k)                                                                                      \
  _mm256_shuffle_epi8(_mm256_packus_epi16(_mm256_packs_epi32(o[k], o[k + 1]),                      \
                                          _mm256_packs_epi32(o[k + 2], o[k + 3])),                 \
                      m)
  __m256i a = PK(0), b = PK(4), lo = _mm256_unpacklo_epi32(a, b), hi = _mm256_unpackhi_epi32(a, b);
  __m128i q[4] = {_mm256_castsi256_si128(lo), _mm256_castsi256_si128(hi),
                  _mm256_extracti128_si256(lo, 1), _mm256_extracti128_si256(hi, 1)};
  for (int i = 0; i < 4; i++) {
    _mm_storel_epi64((__m128i *)(out + 2 * i * stride), q[i]);
    _mm_storeh_pi((__m64 *)(out + (2 * i + 1) * stride), (__m128)q[i]);
  }
}
