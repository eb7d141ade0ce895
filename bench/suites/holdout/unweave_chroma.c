/* Splits 8x8 interleaved chroma pairs into two planes. */
typedef unsigned char byte;
void unweave_chroma(byte *u, byte *v, int pitch, const byte *pairs, int pairs_pitch) {
  for (int n = 8; n > 0; n--) {
    const byte *next = pairs;
    for (int x = 0; x < 8; x++) {
      u[x] = *next++;
      v[x] = *next++;
    }
    u += pitch, v += pitch, pairs += pairs_pitch;
  }
}
