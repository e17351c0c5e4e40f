// RUN: clang --target=aarch64-linux-gnu -O2 -mcpu=a64fx -msve-vector-bits=512
void greater(short* restrict out, const __bf16* a, const __bf16* b) {
  for (int i = 0; i < 8; i++) out[i] = a[i] > b[i];
}
