// RUN: clang --target=x86_64-linux-gnu -O2 -march=haswell
__attribute__((noinline)) void multiply_high(unsigned long* out, const short* a, const short* b, int n) {
  for (int i = 0; i < n; i++) out[i] = (unsigned long)((long)a[i] * b[i]) >> 16;
}

int main(void) {
  short a[64] = {-1}, b[64] = {1};
  unsigned long out[64];
  multiply_high(out, a, b, 64);
  return out[0] != 0xffffffffffff;
}
