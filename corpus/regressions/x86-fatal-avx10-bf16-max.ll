; RUN: llc -mtriple=x86_64-linux-gnu -mattr=+avx10.2 < %s
define <2 x bfloat> @conv2d(<2 x bfloat> %a0) {
  %v0 = fcmp ogt <2 x bfloat> %a0, <bfloat 0xRC000, bfloat 0xRC000>
  %v1 = select <2 x i1> %v0, <2 x bfloat> %a0, <2 x bfloat> <bfloat 0xRC000, bfloat 0xRC000>
  ret <2 x bfloat> %v1
}
