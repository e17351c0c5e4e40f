// RUN: clang --target=x86_64-linux-gnu -O2 -march=arrowlake
typedef __bf16 bfloat2 __attribute__((ext_vector_type(2)));

bfloat2 add_first(bfloat2 a, bfloat2 b) { return a.xx + b.xx; }
