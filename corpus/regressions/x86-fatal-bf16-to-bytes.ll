; RUN: llc -mtriple=x86_64-linux-gnu -mattr=+avx512bf16 < %s
define <2 x i8> @tile() {
  %v0 = bitcast bfloat 0xR0000 to <2 x i8>
  ret <2 x i8> %v0
}
