// RUN: clang --target=x86_64-linux-gnu -O2
typedef short short8 __attribute__((ext_vector_type(8)));
typedef long long8 __attribute__((ext_vector_type(8)));

__attribute__((noinline)) short8 scale(short8 a, short8 b) {
  long8 product = __builtin_convertvector(a, long8) * __builtin_convertvector(b, long8);
  return __builtin_convertvector(product >> 19, short8);
}

int main(void) { return scale(-1, 1)[0] != -1; }
