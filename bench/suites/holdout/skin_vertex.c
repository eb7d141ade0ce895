/* Blends four 4x4 matrices by weights, and moves a vertex by the result. */
void skin_vertex(float out[4], const float vertex[4], const float bones[4][16],
                 const float weights[4]) {
  float blend[16] = {0};
  for (int bone = 0; bone < 4; bone++)
    for (int i = 0; i < 16; i++)
      blend[i] += bones[bone][i] * weights[bone];
  for (int i = 0; i < 4; i++)
    out[i] = blend[i] * vertex[0] + blend[4 + i] * vertex[1] + blend[8 + i] * vertex[2] +
             blend[12 + i] * vertex[3];
}
