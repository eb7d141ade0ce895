/* The median of three rows of 24 deep pixels. */
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
void median3(unsigned short *out, const unsigned short *in, long pitch) {
  for (int x = 0; x < 24; x++) {
    int above = in[x - pitch], here = in[x], below = in[x + pitch];
    out[x] = MAX(MIN(above, here), MIN(MAX(above, here), below));
  }
}
