// RUN: clang --target=aarch64-linux-gnu -O2 -mcpu=neoverse-v1 -msve-vector-bits=256
typedef __bf16 bfloat8 __attribute__((ext_vector_type(8)));
typedef _Bool bool8 __attribute__((ext_vector_type(8)));

bfloat8 load_wanted(const __bf16* in, const bool8* wanted) { return __builtin_masked_load(*wanted, in); }
