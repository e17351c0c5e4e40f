; RUN: llc -mtriple=aarch64-linux-gnu -mattr=+fullfp16 < %s
define <4 x i16> @conv2d(<4 x bfloat> %a0) {
  %v0 = fmul <4 x bfloat> %a0, <bfloat 0xR4000, bfloat 0xR4000, bfloat 0xR4000, bfloat 0xR4000>
  %v1 = call <4 x i16> @llvm.fptosi.sat.v4i16.v4bf16(<4 x bfloat> %v0)
  ret <4 x i16> %v1
}
declare <4 x i16> @llvm.fptosi.sat.v4i16.v4bf16(<4 x bfloat>)
