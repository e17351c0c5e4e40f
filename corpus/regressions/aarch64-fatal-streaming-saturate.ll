; RUN: llc -mtriple=aarch64-linux-gnu < %s
define <2 x i32> @conv2d(<2 x i64> %a0) "aarch64_pstate_sm_compatible" {
  %v0 = call <2 x i64> @llvm.smax.v2i64(<2 x i64> %a0, <2 x i64> <i64 -2147483648, i64 -2147483648>)
  %v1 = call <2 x i64> @llvm.smin.v2i64(<2 x i64> %v0, <2 x i64> <i64 2147483647, i64 2147483647>)
  %v2 = trunc <2 x i64> %v1 to <2 x i32>
  ret <2 x i32> %v2
}
declare <2 x i64> @llvm.smax.v2i64(<2 x i64>, <2 x i64>)
declare <2 x i64> @llvm.smin.v2i64(<2 x i64>, <2 x i64>)
