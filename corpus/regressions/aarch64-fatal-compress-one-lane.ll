; RUN: llc -mtriple=aarch64-linux-gnu < %s
define <1 x i64> @conv2d(<1 x i64> %a0, <1 x i1> %a1) {
  %v0 = call <1 x i64> @llvm.experimental.vector.compress.v1i64(<1 x i64> %a0, <1 x i1> %a1, <1 x i64> zeroinitializer)
  ret <1 x i64> %v0
}
declare <1 x i64> @llvm.experimental.vector.compress.v1i64(<1 x i64>, <1 x i1>, <1 x i64>)
