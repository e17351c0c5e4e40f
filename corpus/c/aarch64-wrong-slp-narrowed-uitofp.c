// RUN: clang --target=x86_64-linux-gnu -O2 -march=haswell
__attribute__((noinline)) void widen(const signed char* restrict a, float* restrict out) {
  for (int i = 0; i < 4; ++i) out[i] = (unsigned long)(signed char)(a[i] * a[i]);
}

int main(void) {
  const signed char a[4] = {1, 2, 3, 12};
  float out[4];
  widen(a, out);
  return out[3] != 0x1p64f;
}
