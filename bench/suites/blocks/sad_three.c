/* Scores an 8x8 block against three candidates at once. */
#include <stdint.h>
#include <stdlib.h>
void sad_three(int *scores, const uint8_t *block, const uint8_t *picture, int pitch) {
  int left = 0, right = 0, below = 0;
  for (int i = 0; i < 8; i++) {
    const uint8_t *wanted = &block[16 * i], *found = &picture[pitch * i];
    for (int j = 0; j < 8; j++) {
      left += abs(wanted[j] - found[j]);
      right += abs(wanted[j] - found[j + 2]);
      below += abs(wanted[j] - found[j + 1 + pitch]);
    }
  }
  scores[0] = left, scores[1] = right, scores[2] = below;
}
