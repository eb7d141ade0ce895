// Seeded data for kernels.h. The includer provides `next_random`.
#include "kernels.h"

// How many of 64 elements are not zero, or for floats not a NaN.
static const unsigned DENSITIES[] = {0, 1, 32, 63, 64};
static const size_t COUNTS[] = {0, 1, 3, 4, 5, 9, 16, 17, 20, 33, 64, 65, 66, 100, 129, 300, 4500};
#define FOR_ALL(name, list)                                                                        \
  for (const __typeof__(*list) *name = list; name < list + sizeof list / sizeof *list; name++)

// A search runs through letters up to a zero, and `b` is the same but for that.
#define FILL(name, T, a, b, count, density)                                                        \
  for (size_t i = 0; i < count; i++) {                                                             \
    int32_t any = next_random(), is_float = (T)0.5 != 0;                                           \
    if (#name[1] == 'e' && #name[0] == 's') {                                                      \
      b[i] = 'a' + (any & 15);                                                                     \
      a[i] = i + 1 == count || i == count * density / 64 + count / 2 ? density & 1 : b[i];         \
    } else {                                                                                       \
      T rare = is_float && any & 64 ? (T)__builtin_inf() : (T)(any >> (any & 24));                 \
      a[i] = next_random() % 64 < density ? rare : is_float ? (T)__builtin_nan("") : 0;            \
      b[i] = (int32_t)next_random() >> (any & 31);                                                 \
    }                                                                                              \
  }
