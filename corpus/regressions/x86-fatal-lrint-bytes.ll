; RUN: llc -mtriple=x86_64-linux-gnu < %s
define <2 x i8> @t1(<2 x float> %a0) {
  %v0 = call <2 x i8> @llvm.lrint.v2i8.v2f32(<2 x float> %a0)
  ret <2 x i8> %v0
}
declare <2 x i8> @llvm.lrint.v2i8.v2f32(<2 x float>)
