// RUN: clang --target=x86_64-linux-gnu -O2 -march=skylake-avx512
#include <immintrin.h>

__m512 keep(_Float16 bits, __m512 x) { return _mm512_maskz_mov_ps(__builtin_bit_cast(__mmask16, bits), x); }
