// RUN: clang --target=x86_64-linux-gnu -O2 -ffast-math
__attribute__((noinline)) void project(const float* restrict point, const float* restrict scale, float* restrict out) {
  out[0] = point[0] / scale[0];
  out[1] = point[1] / scale[1];
  out[2] = point[2] / scale[2];
  out[3] = point[3];
}

int main(void) {
  const float point[4] = {1, 1, 1, -18.25f}, scale[3] = {1, 1, 1};
  float out[4];
  project(point, scale, out);
  return out[3] != -18.25f;
}
