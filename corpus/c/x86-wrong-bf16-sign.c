// RUN: clang --target=x86_64-linux-gnu -O2
__attribute__((noinline)) float is_negative(const volatile __bf16* value) {
  return __builtin_bit_cast(unsigned short, (__bf16)*value) >> 15;
}

int main(void) {
  static const __bf16 value = -1;
  return is_negative(&value) != 1;
}
