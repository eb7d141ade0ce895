// Without the plugin, the possible overlap keeps this scalar.
void average(unsigned char *out, const unsigned char *a, const unsigned char *b, long stride) {
  for (int row = 0; row < 4; row++)
    for (int i = 0; i < 16; i++)
      out[row * stride + i] = (a[row * stride + i] + b[row * stride + i] + 1) / 2;
}

// Loop strength reduction indexes the array unless a hook forbids it.
void tick(volatile long *values, long count) {
  for (long i = 0; i < count; i++)
    values[i] = i;
}
