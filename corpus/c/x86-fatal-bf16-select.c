// RUN: clang --target=x86_64-linux-gnu -O2 -march=diamondrapids
typedef __bf16 bfloat8 __attribute__((ext_vector_type(8)));

bfloat8 pick(int first, bfloat8 a, bfloat8 b) { return first ? a : b; }
