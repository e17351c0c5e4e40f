// RUN: clang --target=x86_64-linux-gnu -O2 -march=diamondrapids
void clamp(__bf16* values, int n) {
  for (int i = 0; i < n; i++) values[i] = values[i] < 6 ? values[i] : 6;
}
