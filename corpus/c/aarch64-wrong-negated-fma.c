// RUN: clang --target=aarch64-linux-gnu -O2
__attribute__((noinline)) float negated(float a, float b, float c) { return -(a * b + c); }

int main(void) { return !__builtin_signbit(negated(1, 1, -1)); }
