// RUN: clang --target=x86_64-linux-gnu -O0
typedef unsigned uint1 __attribute__((vector_size(4)));
typedef unsigned __int128 wide1 __attribute__((vector_size(16)));

__attribute__((noinline)) _Bool at_least_one(uint1 x) { return (__builtin_convertvector(x, wide1) >= 1)[0]; }

int main(void) { return at_least_one((uint1){0}) || !at_least_one((uint1){1}); }
