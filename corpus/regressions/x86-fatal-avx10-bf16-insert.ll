; RUN: llc -mtriple=x86_64-linux-gnu -mattr=+avx10.2 < %s
define void @conv2d(<1 x bfloat> %a0, <9 x bfloat>* %p0) {
  %v0 = extractelement <1 x bfloat> %a0, i32 0
  %v1 = insertelement <9 x bfloat> zeroinitializer, bfloat %v0, i32 0
  store <9 x bfloat> %v1, <9 x bfloat>* %p0
  ret void
}
