// RUN: clang --target=aarch64-linux-gnu -O2
typedef __bf16 bfloat8 __attribute__((ext_vector_type(8)));

bfloat8 load_row(const __bf16* values) __arm_streaming_compatible { return *(const bfloat8*)(values - 8); }
