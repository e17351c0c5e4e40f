// RUN: clang --target=aarch64-linux-gnu -O2
typedef int int4 __attribute__((ext_vector_type(4)));
typedef short short4 __attribute__((ext_vector_type(4)));

short4 saturate(int4 x) __arm_streaming_compatible {
  x = __builtin_elementwise_max(x, (int4)-32768);
  return __builtin_convertvector(__builtin_elementwise_min(x, (int4)32767), short4);
}
