/* Copies and fills of under 8 bytes, one for each 8-byte slot of a small table. */
#include <string.h>

#define SLOT(i) (8 * ((i) & 255))

static inline void copy_all(char *to, const char *from, const unsigned char *lengths, int count) {
  for (int i = 0; i < count; i++)
    memcpy(to + SLOT(i), from + SLOT(i), lengths[i] & 7);
}

static inline void fill_all(char *to, const unsigned char *lengths, int count) {
  for (int i = 0; i < count; i++)
    memset(to + SLOT(i), i, lengths[i] & 7);
}
