/* Predicts 8x8 pixels as left + above - corner, from neighbours in the same picture. */
#include <stdint.h>
void gradient_predict(uint8_t *block, intptr_t pitch) {
  const uint8_t *above = block - pitch;
  for (int row = 0; row != 8; ++row) {
    uint8_t *line = block + row * pitch;
    const int slope = line[-1] - above[-1];
    for (int column = 0; column != 8; ++column) {
      int value = above[column] + slope;
      if (value > 255)
        value = 255;
      if (value < 0)
        value = 0;
      line[column] = (uint8_t)value;
    }
  }
}
