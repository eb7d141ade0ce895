#include "short_copies.h"
void copy_steady(char *to, const char *from, const unsigned char *lengths, int count) {
  copy_all(to, from, lengths, count);
}
