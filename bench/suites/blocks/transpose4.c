/* Transposes a 4x4 tile of ints between two strided matrices, a row of output at a time. */
void transpose4(int *dst, int dst_stride, const int *src, int src_stride) {
  for (int i = 0; i < 4; i++) {
    dst[0] = src[0];
    dst[1] = src[src_stride];
    dst[2] = src[2 * src_stride];
    dst[3] = src[3 * src_stride];
    dst += dst_stride;
    src++;
  }
}
