/* ChaCha20 block function. */
#include <stdint.h>
#define R(v, n) ((v) << (n) | (v) >> (32 - (n)))
#define Q(a, b, c, d)                                                                              \
  x[a] += x[b];                                                                                    \
  x[d] = R(x[d] ^ x[a], 16);                                                                       \
  x[c] += x[d];                                                                                    \
  x[b] = R(x[b] ^ x[c], 12);                                                                       \
  x[a] += x[b];                                                                                    \
  x[d] = R(x[d] ^ x[a], 8);                                                                        \
  x[c] += x[d];                                                                                    \
  x[b] = R(x[b] ^ x[c], 7)
void chacha(uint32_t *out, const uint32_t *in) {
  uint32_t x[16];
  for (int i = 0; i < 16; i++)
    x[i] = in[i];
  for (int i = 0; i < 10; i++) {
    Q(0, 4, 8, 12);
    Q(1, 5, 9, 13);
    Q(2, 6, 10, 14);
    Q(3, 7, 11, 15);
    Q(0, 5, 10, 15);
    Q(1, 6, 11, 12);
    Q(2, 7, 8, 13);
    Q(3, 4, 9, 14);
  }
  for (int i = 0; i < 16; i++)
    x[i] += in[i];
  for (int i = 0; i < 16; i++)
    out[i] = x[i];
}
