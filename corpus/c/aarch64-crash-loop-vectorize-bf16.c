// RUN: clang --target=aarch64-linux-gnu -O2 -mcpu=neoverse-v1 -fno-strict-float-cast-overflow
void to_integers(const __bf16* restrict in, unsigned* restrict out, int n) {
  for (int i = 0; i < n; ++i) out[i] = in[i];
}
