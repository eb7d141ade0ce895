/* The weak checksum of a file synchronizer, over signed bytes with an offset. */
unsigned rolling_checksum(const signed char *data, int length) {
  unsigned first = 0, second = 0;
  for (const signed char *end = data + length; data < end; data++) {
    first += *data + 31;
    second += first;
  }
  return (first & 0xffff) | second << 16;
}
