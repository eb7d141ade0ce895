/* The end of a run of digits, between two pointers. */
long skip_digits(const char *at, const char *end) {
  const char *start = at;
  for (; at < end; ++at)
    if ((unsigned)(*at - '0') > 9)
      break;
  return at - start;
}
