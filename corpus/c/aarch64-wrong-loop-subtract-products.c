// RUN: clang --target=aarch64-linux-gnu -O2 -mcpu=neoverse-n1
__attribute__((noinline)) unsigned spend(unsigned budget, const unsigned char* a, const unsigned char* b, int n) {
  for (int i = 0; i < n; ++i) {
    if (__builtin_sub_overflow(budget, (unsigned)a[i] * b[i], &budget)) __builtin_unreachable();
  }
  return budget;
}

int main(void) {
  unsigned char a[200];
  for (int i = 0; i < 200; ++i) a[i] = 2;
  return spend(1000, a, a, 200) != 200;
}
