/* Mixes a quarter of one 16x8 block into another of the same image. Their rows interleave. */
typedef struct {
  unsigned char *pixels;
  int stride;
} image;
static void mix(image im, int to_x, int from_x) {
  for (int y = 0; y < 8; y++)
    for (int x = 0; x < 16; x++) {
      unsigned char *to = &im.pixels[y * im.stride + to_x + x];
      *to = (3 * *to + im.pixels[y * im.stride + from_x + x] + 2) / 4;
    }
}
void mix_neighbour(unsigned char *pixels, int stride, int to_x, int from_x) {
  mix((image){pixels, stride}, to_x, from_x);
}
