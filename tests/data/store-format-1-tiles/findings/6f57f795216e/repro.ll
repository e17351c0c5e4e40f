; RUN: llc -mtriple=x86_64-linux-gnu < %s
define <2 x i32> @conv2d(<2 x i32> %a0) {
  %v0 = call <2 x i32> @llvm.experimental.vector.partial.reduce.add.v2i32.v2i32(<2 x i32> zeroinitializer, <2 x i32> %a0)
  ret <2 x i32> %v0
}
declare <2 x i32> @llvm.experimental.vector.partial.reduce.add.v2i32.v2i32(<2 x i32>, <2 x i32>)
