#include "short_copies.h"
void fill_steady(char *to, const unsigned char *lengths, int count) {
  fill_all(to, lengths, count);
}
