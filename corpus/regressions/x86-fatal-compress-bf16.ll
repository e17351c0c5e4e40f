; RUN: llc -mtriple=x86_64-linux-gnu < %s
define <2 x bfloat> @conv2d(<2 x bfloat> %a0, <2 x i1> %a1) {
  %v0 = call <2 x bfloat> @llvm.experimental.vector.compress.v2bf16(<2 x bfloat> %a0, <2 x i1> %a1, <2 x bfloat> zeroinitializer)
  ret <2 x bfloat> %v0
}
declare <2 x bfloat> @llvm.experimental.vector.compress.v2bf16(<2 x bfloat>, <2 x i1>, <2 x bfloat>)
