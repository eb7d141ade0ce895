// Copies the readings that reach a threshold.
#include <algorithm>

extern "C" long cpp_erase_small(double *out, const double *begin, const double *end, int least) {
  return std::remove_copy_if(begin, end, out, [=](double value) { return value < least; }) - out;
}
