// RUN: clang --target=aarch64-linux-gnu -O2 -mcpu=cortex-a510
int to_int(float x) __arm_streaming_compatible {
  long v = x;
  return v > 2147483647 ? 2147483647 : v < -2147483648 ? -2147483648 : v;
}
