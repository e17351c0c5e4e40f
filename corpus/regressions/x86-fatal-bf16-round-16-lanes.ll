; RUN: llc -mtriple=x86_64-linux-gnu -mattr=+avxneconvert,+avx512f < %s
define <16 x bfloat> @conv2d(<16 x bfloat> %a0, <16 x bfloat> %a1) {
  %v0 = fmul <16 x bfloat> %a0, %a1
  ret <16 x bfloat> %v0
}
