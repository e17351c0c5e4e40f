// RUN: clang --target=aarch64-linux-gnu -O2
void pick(__bf16* restrict out, const __bf16* a, const __bf16* b, __bf16 other, int n) {
#pragma float_control(precise, off)
  for (int i = 0; i < n; i++) {
    __bf16 x = other;
    if (a[i] < b[i]) x = a[i];
    out[i] = x;
  }
}
