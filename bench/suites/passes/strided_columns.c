/* A butterfly down each column of eight rows, with run-time strides between rows and columns. */
void strided_columns(int *to, long to_row, const int *from, long from_row, long column, int count) {
  for (; count > 0; count--, to += column, from += column) {
    int rows[8];
    for (int k = 0; k < 8; k++)
      rows[k] = from[k * from_row];
    for (int k = 0; k < 4; k++) {
      to[k * to_row] = rows[k] + rows[7 - k];
      to[(7 - k) * to_row] = rows[k] - rows[7 - k];
    }
  }
}
