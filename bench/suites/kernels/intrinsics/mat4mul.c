#include <immintrin.h>
#include <stdint.h>
#define mat4mul __attribute__((noinline)) mat4mul_scalar
#include "../mat4mul.c"
#undef mat4mul
void mat4mul(float *o, const float *a, const float *b) {
  if ((uintptr_t)o - (uintptr_t)a + 63 < 127 || (uintptr_t)o - (uintptr_t)b + 63 < 127) {
    mat4mul_scalar(o, a, b);
    return;
  }
#define B(k) _mm256_broadcast_ps((const __m128 *)(b + 4 * k))
  __m256 b0 = B(0), b1 = B(1), b2 = B(2), b3 = B(3);
  for (int i = 0; i < 16; i += 8) {
    __m256 r = _mm256_loadu_ps(a + i);
    _mm256_storeu_ps(o + i, _mm256_permute_ps(r, 0) * b0 + _mm256_permute_ps(r, 0x55) * b1 +
                                _mm256_permute_ps(r, 0xaa) * b2 + _mm256_permute_ps(r, 0xff) * b3);
  }
}
