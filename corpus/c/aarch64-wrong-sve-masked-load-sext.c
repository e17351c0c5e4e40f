// RUN: clang --target=aarch64-linux-gnu -O2 -mcpu=a64fx
// QEMU_CPU: max,sve512=on
__attribute__((noinline)) void divide(long* restrict out, const long* keys, const int* in, int divisor, int n) {
  for (int i = 0; i < n; i++) out[i] = (keys[i] & 1 ? in[i] : (int)keys[i]) / divisor;
}

int main(void) {
  long keys[16] = {0x100000040}, out[16];
  int in[16] = {0};
  divide(out, keys, in, 2, 16);
  return out[0] != 32;
}
