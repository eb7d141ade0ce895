// The last of the cheapest costs, found from the back.
#include <algorithm>
#include <iterator>

extern "C" long cpp_cheapest(const unsigned *costs, long count) {
  std::reverse_iterator first(costs + count), last(costs);
  return std::min_element(first, last).base() - costs;
}
