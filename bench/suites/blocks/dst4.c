/* A 4x4 sine transform as two products with a constant table. */
static const signed char BASIS[4][4] = {
    {29, 55, 74, 84}, {74, 74, 0, -74}, {84, -29, -74, 55}, {55, -84, 74, -29}};
void dst4(short out[4][4], const short in[4][4]) {
  short middle[4][4];
  int i, j, k, sum;
  for (i = 0; i < 4; i++)
    for (j = 0; j < 4; j++) {
      for (sum = 1, k = 0; k < 4; k++)
        sum += in[i][k] * BASIS[j][k];
      middle[i][j] = (short)(sum >> 1);
    }
  for (i = 0; i < 4; i++)
    for (j = 0; j < 4; j++) {
      for (sum = 128, k = 0; k < 4; k++)
        sum += BASIS[i][k] * middle[k][j];
      out[i][j] = (short)(sum >> 8);
    }
}
