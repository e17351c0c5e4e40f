// RUN: clang --target=x86_64-linux-gnu -O2 -march=haswell
typedef long quad __attribute__((vector_size(32)));

int calls[4];
__attribute__((noinline, preserve_all)) void count(int more) {
  for (int i = 0; i < 4; ++i) calls[i] += more;
}

__attribute__((noinline)) void count_and_store(quad value, quad* out) {
  count(1);
  *out = value;
}

int main(void) {
  quad out;
  count_and_store((quad){1, 2, 3, 4}, &out);
  return out[3] != 4;
}
