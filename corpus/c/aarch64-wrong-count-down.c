// RUN: clang --target=aarch64-linux-gnu -O2 -mcpu=neoverse-n1
__attribute__((noinline)) signed char places_left(const short* scores, int n, short limit) {
  signed char left = 100;
  for (int i = 0; i < n; ++i) left -= scores[i] < limit;
  return left;
}

int main(void) {
  static short scores[200];
  return places_left(scores, 200, 1) != -100;
}
