// RUN: clang --target=x86_64-linux-gnu -O2 -ffast-math
__attribute__((noinline)) void scale(float* restrict out, const float* a, const float* b, const int* chosen, int n) {
  for (int i = 0; i < n; i++) {
    const float plain = a[i], quotient = plain / b[i];
    out[i] = chosen[i] ? quotient : plain;
  }
}

int main(void) {
  float out[64], a[64], b[64];
  const int chosen[64] = {0};
  for (int i = 0; i < 64; i++) a[i] = 2, b[i] = 4;
  scale(out, a, b, chosen, 64);
  return out[0] != 2;
}
