// RUN: clang --target=aarch64-linux-gnu -O2
__attribute__((noinline)) void pick(const short* restrict a, const short* restrict b, unsigned char* restrict out) {
  for (int i = 0; i < 8; ++i) {
    unsigned x = (unsigned char)(a[i] < 253 ? a[i] : 253), y = (signed char)(b[i] < 253 ? b[i] : 253);
    out[i] = x > y ? x + 1 : y;
  }
}

int main(void) {
  const short a[8] = {250}, b[8] = {-16};
  unsigned char out[8];
  pick(a, b, out);
  return out[0] != 240;
}
