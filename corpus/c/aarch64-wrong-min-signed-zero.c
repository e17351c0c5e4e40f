// RUN: clang --target=aarch64-linux-gnu -O2
__attribute__((noinline)) float negative_part(float x) { return x < 0 ? x : 0; }

int main(void) { return __builtin_signbit(negative_part(-0.0f)) != 0; }
