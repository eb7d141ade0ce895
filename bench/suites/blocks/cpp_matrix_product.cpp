// A 4x8 by 8x4 integer product through a small matrix template.
#include <array>
#include <cstddef>

template <typename T, std::size_t Rows, std::size_t Columns>
using Matrix = std::array<std::array<T, Columns>, Rows>;

template <typename T, std::size_t Rows, std::size_t Inner, std::size_t Columns>
static void multiply(Matrix<T, Rows, Columns> &out, const Matrix<T, Rows, Inner> &a,
                     const Matrix<T, Inner, Columns> &b) {
  for (std::size_t r = 0; r < Rows; ++r)
    for (std::size_t c = 0; c < Columns; ++c) {
      T sum{};
      for (std::size_t k = 0; k < Inner; ++k)
        sum += a[r][k] * b[k][c];
      out[r][c] = sum;
    }
}

extern "C" void cpp_matrix_product(Matrix<int, 4, 4> &out, const Matrix<int, 4, 8> &a,
                                   const Matrix<int, 8, 4> &b) {
  multiply(out, a, b);
}
