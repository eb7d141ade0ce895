#include "short_copies.h"
void fill_random(char *to, const unsigned char *lengths, int count) {
  fill_all(to, lengths, count);
}
