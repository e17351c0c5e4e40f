// RUN: clang --target=aarch64-linux-gnu -O2 -mcpu=neoverse-v1
typedef float float4 __attribute__((ext_vector_type(4)));
typedef float float8 __attribute__((ext_vector_type(8)));

__attribute__((noinline)) void rotate_add(float8* out, const float8* a, const float8* b) {
  float4 real = a->s0243 - b->odd, imaginary = a->odd + b->even;
  *out = __builtin_shufflevector(real, imaginary, 0, 4, 1, 5, 2, 6, 3, 7);
}

int main(void) {
  float8 a = {0, 1, 2, 3, 4, 5, 6, 7}, b = 0, out;
  rotate_add(&out, &a, &b);
  return out[6] != 3;
}
