/* Where a block has coefficients, without a branch. */
int nonzero_positions(unsigned short *positions, const short *block, int size) {
  int found = 0;
  for (int at = 0; at < size; at++) {
    positions[found] = at;
    found += block[at] != 0;
  }
  return found;
}
