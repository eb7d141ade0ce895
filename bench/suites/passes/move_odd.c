/* Moves 15-byte records between 16-byte slots. */
#include <string.h>
void move_odd(char *to, const char *from, int count) {
  for (int i = 0; i < count; i++)
    memmove(to + 16 * i, from + 16 * i, 15);
}
