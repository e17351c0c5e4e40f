// RUN: clang --target=x86_64-linux-gnu -O2 -march=diamondrapids
void convert(__bf16* out, const unsigned* in, int n) {
  for (int i = 0; i < n; i++) out[i] = in[i];
}
