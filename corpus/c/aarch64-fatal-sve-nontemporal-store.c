// RUN: clang --target=aarch64-linux-gnu -O2 -mcpu=neoverse-v1
void stream_positive(float* out, const double* in, int n) {
  for (int i = 0; i < n; i++)
    if (in[i] > 0) __builtin_nontemporal_store((float)in[i], &out[i]);
}
