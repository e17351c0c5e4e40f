// RUN: clang --target=aarch64-linux-gnu -O2 -mcpu=neoverse-v1 -msve-vector-bits=256
void narrow(__bf16* out, const float* in) {
  for (int i = 0; i < 16; i++) out[i] = in[i];
}
