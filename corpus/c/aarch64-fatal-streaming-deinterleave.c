// RUN: clang --target=aarch64-linux-gnu -O2 -mcpu=neoverse-v1
typedef unsigned char uchar32 __attribute__((ext_vector_type(32)));
typedef unsigned uint8 __attribute__((ext_vector_type(8)));

void blue_channel(uint8* out, const uchar32* pixels) __arm_streaming_compatible {
  *out = __builtin_convertvector(__builtin_shufflevector(*pixels, *pixels, 2, 6, 10, 14, 18, 22, 26, 30), uint8);
}
