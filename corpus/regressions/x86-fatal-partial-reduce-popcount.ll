; RUN: llc -mtriple=x86_64-linux-gnu -mattr=+avx512f < %s
define i64 @conv2d(<4 x i64> %a0) {
  %v0 = call <4 x i64> @llvm.ctpop.v4i64(<4 x i64> %a0)
  %v1 = call <2 x i64> @llvm.experimental.vector.partial.reduce.add.v2i64.v4i64(<2 x i64> zeroinitializer, <4 x i64> %v0)
  %v2 = call i64 @llvm.vector.reduce.add.v2i64(<2 x i64> %v1)
  ret i64 %v2
}
declare <4 x i64> @llvm.ctpop.v4i64(<4 x i64>)
declare <2 x i64> @llvm.experimental.vector.partial.reduce.add.v2i64.v4i64(<2 x i64>, <4 x i64>)
declare i64 @llvm.vector.reduce.add.v2i64(<2 x i64>)
