/* Reads and writes records of big-endian fields, a byte at a time. */
#include <stdint.h>

static uint64_t get(const uint8_t *p, int size) {
  uint64_t value = 0;
  for (int i = 0; i < size; i++)
    value = value << 8 | p[i];
  return value;
}

static void put(uint8_t *p, int size, uint64_t value) {
  for (int i = 0; i < size; i++)
    p[size - 1 - i] = value >> 8 * i;
}

void big_endian_records(uint8_t *to, const uint8_t *from, int count) {
  for (; count > 0; count--, to += 19, from += 19) {
    uint64_t time = get(from, 8), address = get(from + 8, 6), length = get(from + 14, 4);
    put(to, 8, time + length);
    put(to + 8, 6, address + 1);
    put(to + 14, 4, length * 3);
  }
}
