// RUN: clang --target=x86_64-linux-gnu -O2 -march=sandybridge
typedef double double4 __attribute__((ext_vector_type(4)));
typedef double double8 __attribute__((ext_vector_type(8)));

void repeat(double8* out, const volatile double4* in) {
  double4 x = *in;
  *out = x.xxyyzzww;
}
