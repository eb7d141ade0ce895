// Joins two 16-bit predictions into 8x8 pixels, through strided views and std::clamp.
#include <algorithm>
#include <cstdint>

template <typename T> struct View {
  T *data;
  int stride;
  T &operator()(int x, int y) const { return data[y * stride + x]; }
};

template <int Width, int Height, typename Action> static void for_each_pixel(Action action) {
  for (int y = 0; y < Height; ++y)
    for (int x = 0; x < Width; ++x)
      action(x, y);
}

extern "C" void cpp_bipredict(std::uint8_t *out, int out_stride, const std::int16_t *a,
                              const std::int16_t *b) {
  View<std::uint8_t> picture{out, out_stride};
  View<const std::int16_t> first{a, 16}, second{b, 16};
  for_each_pixel<8, 8>([&](int x, int y) {
    picture(x, y) =
        static_cast<std::uint8_t>(std::clamp((first(x, y) + second(x, y) + 1) >> 1, 0, 255));
  });
}
