/* Only bits 8..15 of each sum are demanded, so all arithmetic is 16-bit and wraps harmlessly. */
#include <immintrin.h>
#define rgb2yuv rgb2yuv_scalar
#include "../rgb2yuv.c"
#undef rgb2yuv
typedef uint16_t v16 __attribute__((vector_size(32)));
#define APART(a, la, b, lb) (a + la <= b || b + lb <= a)
#define L(o)                                                                                       \
  _mm256_loadu2_m128i((const __m128i *)(p + 3 * i + 48 + o), (const __m128i *)(p + 3 * i + o))
#define M(k)                                                                                       \
  _mm256_broadcastsi128_si256(_mm_setr_epi8(k, -1, k + 3, -1, k + 6, -1, k + 9, -1, k + 4, -1,     \
                                            k + 7, -1, k + 10, -1, k + 13, -1))
#define CH(a, b, k)                                                                                \
  (v16) _mm256_blend_epi32(_mm256_shuffle_epi8(a, M(k)), _mm256_shuffle_epi8(b, M(k)), 0xcc)
#define ST(d, A, B, C, K)                                                                          \
  _mm256_storeu_si256(                                                                             \
      (__m256i *)(d + i),                                                                          \
      _mm256_packus_epi16(                                                                         \
          (__m256i)((r0 * (uint16_t)A + g0 * (uint16_t)B + b0 * (uint16_t)C + K) >> 8),            \
          (__m256i)((r1 * (uint16_t)A + g1 * (uint16_t)B + b1 * (uint16_t)C + K) >> 8)))
void rgb2yuv(uint8_t *y, uint8_t *u, uint8_t *v, const uint8_t *p, int n) {
  long i = 0, m = 3L * n;
  if (APART(y, n, u, n) && APART(y, n, v, n) && APART(u, n, v, n) && APART(y, n, p, m) &&
      APART(u, n, p, m) && APART(v, n, p, m))
    for (; i + 32 <= n; i += 32) {
      __m256i a = L(0), b = L(8), c = L(24), d = L(32);
      v16 r0 = CH(a, b, 0), g0 = CH(a, b, 1), b0 = CH(a, b, 2), r1 = CH(c, d, 0), g1 = CH(c, d, 1),
          b1 = CH(c, d, 2);
      ST(y, 66, 129, 25, 0x1080);
      ST(u, -38, -74, 112, 0x8080);
      ST(v, 112, -94, -18, 0x8080);
    }
  rgb2yuv_scalar(y + i, u + i, v + i, p + 3 * i, n - i);
}
