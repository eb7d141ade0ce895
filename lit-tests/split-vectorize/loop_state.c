// What changes from trip to trip must not be taken from the first trip.
// RUN: %same-output --cpus=max x86_64 -march=x86-64-v3 %s
#include "bare.h"

#define KERNEL __attribute__((noinline)) void

// The loop has a trip count, but its exit is also a choice between ways on.
KERNEL leaves_by_switch(uint8_t *restrict to, uint8_t *restrict a, uint8_t *restrict b) {
  for (long i = 0;; i++) {
    to[i] = (a[i] + b[i] + 1) >> 1;
    switch (i) {
    case 1000:
      return;
    case 3:
      to[i] = 7;
      break;
    case 77:
      to[i] = 9;
    }
  }
}

// The output starts far behind the input and overtakes it, by a position that is kept in memory.
KERNEL appends(long *position, uint8_t *to, uint8_t *from, int count) {
  for (int i = 0; i < count; i++) {
    long at = *position;
    to[at] = (from[i] + from[i + 1] + 1) >> 1;
    to[at + 1] = from[i];
    *position = at + 2;
  }
}

int main(void) {
  static uint8_t bytes[4096];
  fill_randomly(bytes, sizeof bytes);
  leaves_by_switch(bytes, bytes + 1024, bytes + 2048);
  print_bytes(bytes, sizeof bytes);
  for (int lead = 0; lead < 600; lead += 37) {
    long position = 0;
    appends(&position, bytes, bytes + lead, 1000);
    print_bytes(bytes, sizeof bytes);
  }
}
