/* One level of the 5/3 wavelet on a row of 32 samples, with mirrored ends. */
void lift53(short *low, short *high, const short *row) {
  for (int i = 0; i < 16; i++)
    high[i] = row[2 * i + 1] - ((row[2 * i] + row[i == 15 ? 30 : 2 * i + 2]) >> 1);
  for (int i = 0; i < 16; i++)
    low[i] = row[2 * i] + ((high[i ? i - 1 : 0] + high[i] + 2) >> 2);
}
