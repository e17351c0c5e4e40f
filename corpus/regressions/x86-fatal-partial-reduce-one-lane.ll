; RUN: llc -mtriple=x86_64-linux-gnu < %s
define <1 x i32> @conv2d(<2 x i32> %a0) {
  %v0 = call <1 x i32> @llvm.experimental.vector.partial.reduce.add.v1i32.v2i32(<1 x i32> zeroinitializer, <2 x i32> %a0)
  ret <1 x i32> %v0
}
declare <1 x i32> @llvm.experimental.vector.partial.reduce.add.v1i32.v2i32(<1 x i32>, <2 x i32>)
