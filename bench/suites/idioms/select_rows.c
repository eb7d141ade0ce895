/* The values of a column whose flag is set. */
long select_rows(float *out, const float *column, const unsigned char *flags, long rows) {
  float *next = out;
  while (rows-- > 0) {
    if (*flags++)
      *next++ = *column;
    column++;
  }
  return next - out;
}
