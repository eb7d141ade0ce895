/* 3x3 float product of structs: rows that fill no register. */
typedef struct {
  float m[3][3];
} mat3;
void mat3mul(mat3 *out, const mat3 *a, const mat3 *b) {
  for (int r = 0; r < 3; r++)
    for (int c = 0; c < 3; c++)
      out->m[r][c] = a->m[r][0] * b->m[0][c] + a->m[r][1] * b->m[1][c] + a->m[r][2] * b->m[2][c];
}
