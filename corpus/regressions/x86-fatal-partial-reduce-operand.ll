; RUN: llc -mtriple=x86_64-linux-gnu < %s
define <4 x i32> @conv2d(<12 x i32> %a0) {
  %v0 = call <4 x i32> @llvm.experimental.vector.partial.reduce.add.v4i32.v12i32(<4 x i32> zeroinitializer, <12 x i32> %a0)
  ret <4 x i32> %v0
}
declare <4 x i32> @llvm.experimental.vector.partial.reduce.add.v4i32.v12i32(<4 x i32>, <12 x i32>)
