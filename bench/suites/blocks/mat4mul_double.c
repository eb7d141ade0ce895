/* The textbook triple loop on 4x4 doubles, accumulating in the output. */
void mat4mul_double(double c[4][4], const double a[4][4], const double b[4][4]) {
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 4; j++) {
      c[i][j] = 0;
      for (int k = 0; k < 4; k++)
        c[i][j] += a[i][k] * b[k][j];
    }
}
