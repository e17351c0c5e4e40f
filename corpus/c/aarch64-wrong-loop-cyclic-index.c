// RUN: clang --target=aarch64-linux-gnu -O2
__attribute__((noinline)) void record(long* history, char* ring, unsigned long n) {
  for (unsigned long i = 0; i < n; ++i) {
    history[(unsigned)i] = 1;
    ring[i & 3] = 1;
  }
}

int main(void) {
  static long history[150];
  static char ring[200];
  record(history, ring, 150);
  return ring[4] != 0;
}
