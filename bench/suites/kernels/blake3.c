/* BLAKE3-style compression: 7 rounds over a 16-word state. */
#include <stdint.h>
#define R(v, n) ((v) >> (n) | (v) << (32 - (n)))
#define G(a, b, c, d, x, y)                                                                        \
  v[a] += v[b] + m[x];                                                                             \
  v[d] = R(v[d] ^ v[a], 16);                                                                       \
  v[c] += v[d];                                                                                    \
  v[b] = R(v[b] ^ v[c], 12);                                                                       \
  v[a] += v[b] + m[y];                                                                             \
  v[d] = R(v[d] ^ v[a], 8);                                                                        \
  v[c] += v[d];                                                                                    \
  v[b] = R(v[b] ^ v[c], 7)
#define RD(A, B, C, D, E, F, g, H, I, J, K, L, M, N, O, P)                                         \
  G(0, 4, 8, 12, A, B);                                                                            \
  G(1, 5, 9, 13, C, D);                                                                            \
  G(2, 6, 10, 14, E, F);                                                                           \
  G(3, 7, 11, 15, g, H);                                                                           \
  G(0, 5, 10, 15, I, J);                                                                           \
  G(1, 6, 11, 12, K, L);                                                                           \
  G(2, 7, 8, 13, M, N);                                                                            \
  G(3, 4, 9, 14, O, P)
void blake3(uint32_t *out, const uint32_t *st, const uint32_t *m) {
  uint32_t v[16];
  for (int i = 0; i < 16; i++)
    v[i] = st[i];
  RD(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  RD(2, 6, 3, 10, 7, 0, 4, 13, 1, 11, 12, 5, 9, 14, 15, 8);
  RD(3, 4, 10, 12, 13, 2, 7, 14, 6, 5, 9, 0, 11, 15, 8, 1);
  RD(10, 7, 12, 9, 14, 3, 13, 15, 4, 0, 11, 2, 5, 8, 1, 6);
  RD(12, 13, 9, 11, 15, 10, 14, 8, 7, 2, 5, 3, 0, 1, 6, 4);
  RD(9, 14, 11, 5, 8, 12, 15, 1, 13, 3, 0, 10, 2, 6, 4, 7);
  RD(11, 15, 5, 0, 1, 9, 8, 6, 14, 10, 2, 12, 3, 4, 7, 13);
  for (int i = 0; i < 8; i++)
    out[i] = v[i] ^ v[i + 8];
}
