// RUN: clang --target=aarch64-linux-gnu -O2 -mcpu=neoverse-n1 -ffast-math
void quantize(short* restrict out, const __bf16* in, int n) {
  for (int i = 0; i < n; i++) out[i] = (__bf16)(in[i] * 2);
}
