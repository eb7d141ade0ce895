/* One multiversioned function calls another for each element. */
#ifdef __x86_64__
#define CLONES __attribute__((target_clones("avx2", "sse4.2", "default")))
#else
#define CLONES
#endif
CLONES int step(int x) { return x * 3 + 1; }
CLONES int total(const int *values, int count) {
  int sum = 0;
  for (int i = 0; i < count; i++)
    sum += step(values[i]);
  return sum;
}
int clone_calls(const int *values, int count) { return total(values, count); }
