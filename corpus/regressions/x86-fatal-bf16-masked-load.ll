; RUN: llc -mtriple=x86_64-linux-gnu -mattr=+avx512bf16 < %s
define <2 x bfloat> @conv2d(<2 x bfloat>* %p0, <2 x i1> %a0) {
  %v0 = call <2 x bfloat> @llvm.masked.load.v2bf16.p0v2bf16(<2 x bfloat>* %p0, i32 1, <2 x i1> %a0, <2 x bfloat> undef)
  ret <2 x bfloat> %v0
}
declare <2 x bfloat> @llvm.masked.load.v2bf16.p0v2bf16(<2 x bfloat>*, i32, <2 x i1>, <2 x bfloat>)
