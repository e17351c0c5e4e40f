// RUN: clang --target=aarch64-linux-gnu -O2
typedef signed char char16 __attribute__((vector_size(16)));

__attribute__((noinline)) int odd_matches(char16 a, char16 b) __arm_streaming_compatible {
  return __builtin_reduce_xor((a == b) & 1);
}

int main(void) {
  char16 a = {0}, b = {0};
  a[8] = 1;
  return odd_matches(a, b) != 1;
}
