// RUN: clang --target=x86_64-linux-gnu -O2
int scale(const unsigned char* byte, int factor) { return __builtin_nontemporal_load(byte) * factor; }
