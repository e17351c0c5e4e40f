// RUN: clang --target=aarch64-linux-gnu -O2 -mcpu=neoverse-v1 -msve-vector-bits=256
void widen(double* out, const __bf16* in) {
  for (int i = 0; i < 2; i++) out[i] = in[i];
}
