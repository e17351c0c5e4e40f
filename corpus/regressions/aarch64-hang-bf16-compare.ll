; RUN: llc -mtriple=aarch64-linux-gnu < %s
define <8 x bfloat> @tile(<8 x bfloat> %a0, <8 x bfloat> %a1, <8 x bfloat> %a2) {
  %v0 = fcmp nnan olt <8 x bfloat> %a0, %a1
  %v1 = select <8 x i1> %v0, <8 x bfloat> %a0, <8 x bfloat> %a2
  ret <8 x bfloat> %v1
}
