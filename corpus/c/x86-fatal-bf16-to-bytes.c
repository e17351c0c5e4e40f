// RUN: clang --target=x86_64-linux-gnu -O2 -march=znver4
typedef unsigned char uchar2 __attribute__((ext_vector_type(2)));

void add_bytes(uchar2* sums, float x) { *sums += __builtin_bit_cast(uchar2, (__bf16)x); }
