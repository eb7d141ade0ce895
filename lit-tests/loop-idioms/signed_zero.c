// A maximum that starts at minus zero stays there if all elements are plus zero.
// RUN: %same-output x86_64,aarch64 %s
// RUN: %same-output aarch64 -mcpu=neoverse-v2 -ffp-contract=off %s
#include "bare.h"

__attribute__((noinline)) float most_energy(const float *samples, int count) {
  float most = -0.0f;
  for (int i = 0; i < count; i++) {
    float energy = samples[i] * samples[i];
    most = energy > most ? energy : most;
  }
  return most;
}

// The same in a loop that is short enough to unroll.
__attribute__((noinline)) float least_level(float *to, const float *a, const float *b) {
  float least = 0;
  for (int y = 0; y < 3; y++)
    for (int x = 16 * y; x < 16 * y + 16; x++) {
      to[x] = a[x];
      least = a[x] < least ? a[x] : least;
      to[x] = a[x] * a[x] - a[x] * b[x];
    }
  return least;
}

static float silence[200], levels[96];

__attribute__((optnone)) int main(void) {
  for (int count = 0; count <= 200; count += 25) {
    float most = most_energy(silence, count);
    print_bytes(&most, sizeof most);
  }
  for (int i = 0; i < 48; i++)
    silence[i] = -0.0f;
  float least = least_level(levels, silence, levels + 48);
  print_bytes(&least, sizeof least);
  return 0;
}
