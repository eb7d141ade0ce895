/* Applies a column-major 4x4 matrix to the eight corners of a box, written out by component. */
typedef struct {
  float x, y, z, w;
} vec4;
void transform_points(vec4 *out, const vec4 *in, const float *m) {
  for (int i = 0; i < 8; i++) {
    vec4 p = in[i];
    out[i].x = m[0] * p.x + m[4] * p.y + m[8] * p.z + m[12] * p.w;
    out[i].y = m[1] * p.x + m[5] * p.y + m[9] * p.z + m[13] * p.w;
    out[i].z = m[2] * p.x + m[6] * p.y + m[10] * p.z + m[14] * p.w;
    out[i].w = m[3] * p.x + m[7] * p.y + m[11] * p.z + m[15] * p.w;
  }
}
