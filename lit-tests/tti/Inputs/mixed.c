// A little of everything that asks TTI. It prints a checksum, which no profile may change.
typedef __UINT8_TYPE__ u8;
int printf(const char *, ...);
#define KERNEL __attribute__((noinline))
enum { N = 75 };
int a[3 * N], b[3 * N], c[3 * N];
u8 p[N], q[N];
float f[N], g[N];

KERNEL void scale(int *out, const int *in, int n) {
  for (int i = 0; i < n; i++)
    out[i] = in[i] * 3 + in[i] / 7;
}
KERNEL int dot(const u8 *x, const u8 *y, int n) {
  int sum = 0;
  for (int i = 0; i < n; i++)
    sum += x[i] * y[i];
  return sum;
}
KERNEL void masked(int *restrict out, const int *in, const int *table, int n) {
  for (int i = 0; i < n; i++)
    if (in[i] & 1)
      out[i] = table[in[i] & 63];
}
KERNEL void strided(int *restrict out, const int *in, int n) {
  for (int i = 0; i < n; i++)
    out[2 * i] = in[3 * i] + in[3 * i + 1], out[2 * i + 1] = in[3 * i + 2];
}
KERNEL void alternate(float *restrict out, const float *x) {
  out[0] = x[0] + x[4], out[1] = x[1] - x[5], out[2] = x[2] + x[6], out[3] = x[3] - x[7];
}
KERNEL int largest(const int *x) {
  int best = x[0];
  for (int i = 1; i < 16; i++)
    best = x[i] > best ? x[i] : best;
  return best;
}
static int pick(int key) {
  switch (key & 7) {
  case 0:
    return 11;
  case 1:
    return 5;
  case 2:
    return 42;
  case 4:
    return 9;
  default:
    return __builtin_popcount(key);
  }
}

int main(void) {
  static volatile int count = N;
  int n = count;
  for (int i = 0; i < n; i++)
    a[i] = i * i, a[i + N] = 7 - i, p[i] = i * 37, q[i] = 200 - i, f[i] = i;
  scale(b, a, n);
  masked(b, a, a + N, n);
  strided(c, b, n);
  alternate(g, f + 3);
  unsigned sum = dot(p, q, n) + largest(b) + (int)(g[0] * g[1] + g[2] * g[3]);
  for (int i = 0; i < 2 * n; i++)
    sum = sum * 31 + c[i] + pick(b[i]);
  printf("%u\n", sum + !__builtin_memcmp(p, q, 12));
}
