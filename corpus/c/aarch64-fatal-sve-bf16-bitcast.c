// RUN: clang --target=aarch64-linux-gnu -O2 -mcpu=neoverse-v1 -msve-vector-bits=256
typedef __bf16 bfloat16 __attribute__((ext_vector_type(16)));
typedef int int8 __attribute__((ext_vector_type(8)));

void blend(int8* out, const int8* wanted, bfloat16* a, bfloat16* b) { *out = *wanted > 0 ? (int8)(*a + *b) : *out; }
