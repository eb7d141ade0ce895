// A 3x3 binomial blur of an 8x8 tile, in two passes through a scratch tile.
#include <cstddef>
#include <cstdint>

namespace {
template <int Size> class Blur {
  std::uint16_t rows[Size + 2][Size];

  static constexpr int weigh(int a, int b, int c) { return a + 2 * b + c; }

public:
  Blur(const std::uint8_t *in, std::ptrdiff_t pitch) {
    for (auto &row : rows) {
      for (int x = 0; x < Size; ++x)
        row[x] = weigh(in[x], in[x + 1], in[x + 2]);
      in += pitch;
    }
  }

  void write(std::uint8_t *out, std::ptrdiff_t pitch) const {
    for (int y = 0; y < Size; ++y)
      for (int x = 0; x < Size; ++x)
        out[y * pitch + x] = (weigh(rows[y][x], rows[y + 1][x], rows[y + 2][x]) + 8) / 16;
  }
};
} // namespace

extern "C" void cpp_blur(std::uint8_t *out, const std::uint8_t *in, std::ptrdiff_t pitch) {
  Blur<8>(in, pitch).write(out, pitch);
}
