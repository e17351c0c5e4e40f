// RUN: clang --target=x86_64-linux-gnu -O2 -march=haswell
typedef signed char char64 __attribute__((ext_vector_type(64)));
typedef _Bool bool64 __attribute__((ext_vector_type(64)));
typedef unsigned uint2 __attribute__((ext_vector_type(2)));

__attribute__((noinline)) uint2 reversed_signs(const char64* bytes) {
  return __builtin_elementwise_bitreverse(__builtin_bit_cast(uint2, __builtin_convertvector(*bytes < 0, bool64)));
}

int main(void) {
  char64 bytes = 0;
  bytes[0] = -1;
  return reversed_signs(&bytes).x != 0x80000000;
}
