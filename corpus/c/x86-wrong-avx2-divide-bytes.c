// RUN: clang --target=x86_64-linux-gnu -O0 -march=haswell
typedef signed char char2 __attribute__((vector_size(2)));
typedef int int2 __attribute__((vector_size(8)));

__attribute__((noinline)) void add_sixths(char2* out, const char2* in, int2 offset) {
  *out = __builtin_convertvector(offset + __builtin_convertvector(__builtin_shufflevector(*in / 6, *in, 1, 0), int2),
                                 char2);
}

int main(void) {
  char2 in = {12, 18}, out = {0};
  add_sixths(&out, &in, (int2){1, 1});
  return out[0] != 4 || out[1] != 3;
}
