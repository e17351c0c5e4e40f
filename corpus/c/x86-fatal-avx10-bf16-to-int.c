// RUN: clang --target=x86_64-linux-gnu -O2 -march=diamondrapids
typedef __bf16 bfloat3 __attribute__((ext_vector_type(3)));
typedef signed char char3 __attribute__((ext_vector_type(3)));

char3 to_bytes(bfloat3 x) { return __builtin_convertvector(x, char3); }
