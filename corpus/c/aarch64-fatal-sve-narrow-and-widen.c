// RUN: clang --target=aarch64-linux-gnu -O2 -mcpu=neoverse-v1 -msve-vector-bits=256
typedef unsigned long ulong4 __attribute__((ext_vector_type(4)));
typedef unsigned char uchar4 __attribute__((ext_vector_type(4)));
typedef unsigned uint4 __attribute__((ext_vector_type(4)));

uint4 low_bits(const ulong4* in) { return __builtin_convertvector(__builtin_convertvector(*in, uchar4) & 1, uint4); }
