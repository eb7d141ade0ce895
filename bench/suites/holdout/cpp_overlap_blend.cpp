// Fades the first four rows of a 16 pixel wide block into a neighbour's prediction.
#include <algorithm>
#include <array>
#include <cstdint>

extern "C" void cpp_overlap_blend(std::uint8_t *block, long pitch, const std::uint8_t *neighbour) {
  constexpr std::array<int, 4> fade{25, 14, 5, 1};
  for (int share : fade) {
    std::transform(block, block + 16, neighbour, block, [=](int own, int other) {
      return (own * (64 - share) + other * share + 32) / 64;
    });
    block += pitch;
    neighbour += 16;
  }
}
