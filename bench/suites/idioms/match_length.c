/* How far two places in a window agree, as a compressor asks. */
unsigned match_length(const unsigned char *window, unsigned here, unsigned there, unsigned limit) {
  unsigned length = 0;
  while (length < limit && window[here + length] == window[there + length])
    length++;
  return length;
}
