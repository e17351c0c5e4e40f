// RUN: clang --target=aarch64-linux-gnu -O2 -mcpu=neoverse-v1 -msve-vector-bits=256
// QEMU_CPU: max,sve256=on
typedef int int8 __attribute__((vector_size(32)));
typedef int int4 __attribute__((vector_size(16)));

__attribute__((noinline)) void flags_and_sums(int4* out, const int8* a, const int8* b, const int8* c) {
  int8 flags = *a <= *b;
  *out = __builtin_shufflevector(flags, flags + *c, 0, 8, 1, 9);
}

int main(void) {
  int8 a = {1, 1}, b = {2, 2}, c = {5, 5};
  int4 out;
  flags_and_sums(&out, &a, &b, &c);
  return out[0] != -1 || out[1] != 4 || out[2] != -1 || out[3] != 4;
}
