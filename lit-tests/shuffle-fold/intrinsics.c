// Shuffles written with intrinsics come out as written.
// RUN: %clang -O3 -march=x86-64-v3 -S %s -o - | FileCheck %s
#include <immintrin.h>

// CHECK-LABEL: spread_mask:
// CHECK: vpcmpgtd
// CHECK-NEXT: vpshufd
// CHECK-NEXT: retq
__m256i spread_mask(__m256i a, __m256i b) {
  return _mm256_shuffle_epi32(_mm256_cmpgt_epi32(a, b), _MM_SHUFFLE(3, 2, 3, 3));
}

// CHECK-LABEL: planes:
// CHECK-COUNT-2: vpshufb
// CHECK-NEXT: vpunpck{{[lh]}}qdq
// CHECK-NEXT: {{vmov|vpunpck.qdq}}
// CHECK-NEXT: {{vmov|vpunpck.qdq}}
// CHECK-NEXT: vmov
void planes(__m256i *even, __m256i *odd, __m256i a, __m256i b) {
  __m128i order = _mm_setr_epi8(0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15);
  a = _mm256_shuffle_epi8(a, _mm256_broadcastsi128_si256(order));
  b = _mm256_shuffle_epi8(b, _mm256_broadcastsi128_si256(order));
  *even = _mm256_unpacklo_epi64(a, b);
  *odd = _mm256_unpackhi_epi64(a, b);
}
