// RUN: clang --target=aarch64-linux-gnu -O2
__attribute__((noinline)) float largest(const float* values, float start) {
#pragma clang loop vectorize_width(8) vectorize_predicate(enable) interleave_count(1) unroll(disable)
  for (int i = 0; i < 7; ++i) start = __builtin_fmaxf(start, values[i]);
  return start;
}

int main(void) {
  static float values[7] = {1, 2, 3, 4, 5, 6, 7};
  return largest(values, 0) != 7;
}
