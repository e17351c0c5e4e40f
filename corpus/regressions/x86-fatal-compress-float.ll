; RUN: llc -mtriple=x86_64-linux-gnu < %s
define <2 x float> @conv2d(<2 x float> %a0, <2 x i1> %a1) {
  %v0 = call <2 x float> @llvm.experimental.vector.compress.v2f32(<2 x float> %a0, <2 x i1> %a1, <2 x float> zeroinitializer)
  ret <2 x float> %v0
}
declare <2 x float> @llvm.experimental.vector.compress.v2f32(<2 x float>, <2 x i1>, <2 x float>)
