// RUN: clang --target=x86_64-linux-gnu -O2 -march=diamondrapids
void clip(__bf16* x) {
  for (int i = 0; i < 32; i++) x[i] = x[i] > (__bf16)-2 ? x[i] : (__bf16)-2;
}
