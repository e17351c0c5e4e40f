// RUN: clang --target=aarch64-linux-gnu -O2 -mcpu=apple-m1
typedef unsigned quad __attribute__((vector_size(16)));

__attribute__((noinline)) quad remainder_of(quad total, const quad* parts, int n) {
  for (int i = 0; i < n; ++i) total -= parts[i];
  return total;
}

int main(void) {
  quad parts[20];
  for (int i = 0; i < 20; ++i) parts[i] = (quad){1, 1, 1, 1};
  return remainder_of((quad){100}, parts, 20)[0] != 80;
}
