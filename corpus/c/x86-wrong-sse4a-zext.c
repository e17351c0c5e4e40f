// RUN: clang --target=x86_64-linux-gnu -O2 -march=amdfam10
typedef unsigned short ushort8 __attribute__((ext_vector_type(8)));

__attribute__((noinline)) void widen(unsigned long* out, ushort8 in) {
  for (int i = 0; i < 8; i++) out[i] = in[i];
}

int main(void) {
  unsigned long out[8];
  widen(out, (ushort8){0, 1, 2, 3, 4, 5, 6, 7});
  return out[4] != 4;
}
