// Whether a range of pointers holds a given one.
extern "C" int cpp_contains(void *const *begin, void *const *end, const void *wanted) {
  for (auto at = begin; at != end; ++at)
    if (*at == wanted)
      return 1;
  return 0;
}
