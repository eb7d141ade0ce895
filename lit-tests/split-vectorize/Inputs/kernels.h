// Small kernels, one for each thing that the vectorizer does.
#include <stdint.h>

#define KERNEL __attribute__((noinline))
#define EACH(index, count) for (int index = 0; index < (count); index++)
#define BLOCK(rows, columns) EACH(y, rows) EACH(x, columns)
#define AT(name) name[y * name##_stride + x]
#define PLANE(type, name) type *name, int name##_stride

static inline int clamp(int value, int low, int high) {
  return value < low ? low : value > high ? high : value;
}
