/* Composes two 3x4 affine transforms of doubles, a row at a time. */
struct row {
  double x, y, z, shift;
};
static void compose_row(struct row *out, const struct row *a, const struct row b[3]) {
  out->x = a->x * b[0].x + a->y * b[1].x + a->z * b[2].x;
  out->y = a->x * b[0].y + a->y * b[1].y + a->z * b[2].y;
  out->z = a->x * b[0].z + a->y * b[1].z + a->z * b[2].z;
  out->shift = a->x * b[0].shift + a->y * b[1].shift + a->z * b[2].shift + a->shift;
}
void compose_affine(struct row out[3], const struct row a[3], const struct row b[3]) {
  compose_row(out, a, b);
  compose_row(out + 1, a + 1, b);
  compose_row(out + 2, a + 2, b);
}
