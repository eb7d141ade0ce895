// A maximum that starts at minus zero stays there if all elements are plus zero.
// RUN: %same-output x86_64,aarch64 %s
#include "bare.h"

__attribute__((noinline)) float most_energy(const float *samples, int count) {
  float most = -0.0f;
  for (int i = 0; i < count; i++) {
    float energy = samples[i] * samples[i];
    most = energy > most ? energy : most;
  }
  return most;
}

static float silence[200];

__attribute__((optnone)) int main(void) {
  for (int count = 0; count <= 200; count += 25) {
    float most = most_energy(silence, count);
    print_bytes(&most, sizeof most);
  }
  return 0;
}
