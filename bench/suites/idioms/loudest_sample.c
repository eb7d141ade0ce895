/* The position and size of the sample that is furthest from zero. */
#include <stdlib.h>
int loudest_sample(const short *samples, unsigned long count, int *size) {
  int peak = 0, position = 0;
  for (unsigned long i = 0; i != count; ++i) {
    int level = abs(samples[i]);
    position = level > peak ? (int)i : position;
    peak = level > peak ? level : peak;
  }
  *size = peak;
  return position;
}
