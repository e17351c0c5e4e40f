// RUN: clang --target=aarch64-linux-gnu -O2
__attribute__((noinline)) void mark(unsigned n, const int* table, int* out, int limit) {
#pragma clang loop vectorize_width(4) interleave_count(4)
  for (unsigned i = 0; i < n; ++i) {
    if (table[i & 7] >= limit) out[i * 5] = 1;
  }
}

int main(void) {
  static int table[64] = {1, 1, 1, 1, 1, 1, 1, 1}, out[320];
  mark(32, table, out, 1);
  return out[8 * 5] != 1;
}
