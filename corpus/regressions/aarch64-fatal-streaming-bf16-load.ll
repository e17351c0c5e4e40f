; RUN: llc -mtriple=aarch64-linux-gnu < %s
define <8 x bfloat> @conv2d(i8* %p0) "aarch64_pstate_sm_compatible" {
  %v0 = getelementptr i8, i8* %p0, i32 56
  %v1 = bitcast i8* %v0 to <8 x bfloat>*
  %v2 = load <8 x bfloat>, <8 x bfloat>* %v1
  ret <8 x bfloat> %v2
}
