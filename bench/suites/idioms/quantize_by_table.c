/* Rounded division by a table of steps. */
void quantize_by_table(short *levels, const short *values, const unsigned char *steps, int count) {
  for (int i = 0; i < count; i++) {
    int step = steps[i] + 1, value = values[i];
    levels[i] = (value + (value < 0 ? -step : step) / 2) / step;
  }
}
