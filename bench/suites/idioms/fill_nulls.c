/* Spreads the values that are present over all rows. */
void fill_nulls(int *rows, const int *present, const unsigned char *is_present, unsigned count) {
  for (unsigned row = 0; row < count; ++row) {
    int value = -1;
    if (is_present[row])
      value = *present++;
    rows[row] = value;
  }
}
