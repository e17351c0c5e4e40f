; RUN: llc -mtriple=aarch64-linux-gnu -mattr=+sve < %s
; QEMU_CPU: max,sve256=on
define <8 x i32> @conv2d(<8 x i32> %a0, <8 x i1> %a1, <8 x i32> %a2) vscale_range(2,2) {
  %v0 = call <8 x i32> @llvm.experimental.vector.compress.v8i32(<8 x i32> %a0, <8 x i1> %a1, <8 x i32> %a2)
  ret <8 x i32> %v0
}
declare <8 x i32> @llvm.experimental.vector.compress.v8i32(<8 x i32>, <8 x i1>, <8 x i32>)
