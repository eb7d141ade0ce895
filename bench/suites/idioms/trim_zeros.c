/* The length of a big number without its leading zero limbs. */
int trim_zeros(const unsigned *limbs, int count) {
  while (count > 0 && limbs[count - 1] == 0)
    count--;
  return count;
}
