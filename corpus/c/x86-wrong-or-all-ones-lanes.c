// RUN: clang --target=x86_64-linux-gnu -O2
typedef unsigned short short4 __attribute__((vector_size(8)));
typedef unsigned int4 __attribute__((vector_size(16)));

__attribute__((noinline)) int4 filled(short4 a, unsigned short b) {
  const short4 lanes = {a[3], b, 0xffff, a[1]};
  return __builtin_convertvector(lanes | (short4){0xffff, 0xffff, 0xffc0, 0xffff}, int4);
}

int main(void) { return filled((short4){6, 6, 6, 2}, 1)[0] != 0xffff; }
