// RUN: clang --target=aarch64-linux-gnu -O2 -mcpu=neoverse-v1
#include <arm_sve.h>

__attribute__((noinline)) svint8_t shifted(svbool_t active, svint8_t x) {
  return svasr_x(active, x, svreinterpret_u8(x));
}

int main(void) {
  const svbool_t all = svptrue_b8();
  return svmaxv(all, shifted(all, svdup_s8(-3))) != -1;
}
