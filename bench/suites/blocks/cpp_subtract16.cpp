// The residual of a 16x16 block, a row at a time with std::transform.
#include <algorithm>
#include <array>
#include <cstdint>

using Residual = std::array<std::array<std::int16_t, 16>, 16>;

extern "C" void cpp_subtract16(Residual &residual, const std::uint8_t *source, int source_stride,
                               const std::uint8_t *prediction, int prediction_stride) {
  for (auto &row : residual) {
    std::transform(source, source + row.size(), prediction, row.begin(),
                   [](int s, int p) { return static_cast<std::int16_t>(s - p); });
    source += source_stride;
    prediction += prediction_stride;
  }
}
