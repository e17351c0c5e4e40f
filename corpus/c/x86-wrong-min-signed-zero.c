// RUN: clang --target=x86_64-linux-gnu -O2 -ffinite-math-only
__attribute__((noinline)) float smaller(float a, float b) { return a >= b ? b : a; }

int main(void) { return !__builtin_signbit(smaller(0.0f, -0.0f)); }
