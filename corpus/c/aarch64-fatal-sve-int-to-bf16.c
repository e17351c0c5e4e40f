// RUN: clang --target=aarch64-linux-gnu -O2 -mcpu=a64fx -msve-vector-bits=512
void convert(__bf16* out, const int* in) {
  for (int i = 0; i < 8; i++) out[i] = in[i];
}
