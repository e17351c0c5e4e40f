// RUN: clang --target=aarch64-linux-gnu -O2 -mcpu=neoverse-v1
// QEMU_CPU: max,sve256=on
__attribute__((noinline)) long sum_bytes(const unsigned char* bytes, int n) {
  long sum = 0;
  for (int i = 0; i < n; i++) sum += bytes[i];
  return sum;
}

int main(void) {
  unsigned char bytes[256];
  __builtin_memset(bytes, 1, 256);
  return sum_bytes(bytes, 256) != 256;
}
