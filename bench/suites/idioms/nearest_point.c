/* The point that is nearest to the origin. */
int nearest_point(const float *x, const float *y, int count) {
  float least = 1e30f;
  int nearest = -1;
  for (int i = count - 1; i >= 0; i--) {
    float distance = x[i] * x[i] + y[i] * y[i];
    if (distance >= least || distance != distance)
      continue;
    least = distance;
    nearest = i;
  }
  return nearest;
}
