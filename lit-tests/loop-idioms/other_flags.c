// ThinLTO inlines code for 512 bits into a caller that prefers 256.
// DEFINE: %{cc} = %clang -O3 -flto=thin -march=icelake-server -c %s
// RUN: %{cc} -mprefer-vector-width=512 -o %t.wide.o
// RUN: %{cc} -DCALLER -o %t.caller.o
// RUN: clang -O3 -flto=thin -fuse-ld=lld %t.wide.o %t.caller.o -o %t

// Intel's syntax, with either assembler.
// RUN: %clang -O3 -masm=intel -c %s -o %t.o -Rpass=rvtti 2>&1 | grep "vectorized a search"
// RUN: %clang -O3 -masm=intel -fno-integrated-as -c %s -o %t.o

int find(const char *text);
int keep(int *to, const int *from, int count);

#ifdef CALLER
int main(int count, char **words) { return find(words[0]) + keep((int *)words[1], &count, count); }
#else
__attribute__((always_inline)) int find(const char *text) {
  int at = 0;
  while (text[at] != 3)
    at++;
  return at;
}

__attribute__((always_inline)) int keep(int *to, const int *from, int count) {
  int kept = 0;
  for (int i = 0; i < count; i++)
    if (from[i] > 0)
      to[kept++] = from[i];
  return kept;
}
#endif
