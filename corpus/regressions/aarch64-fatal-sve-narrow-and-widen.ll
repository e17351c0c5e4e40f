; RUN: llc -mtriple=aarch64-linux-gnu -mattr=+sve < %s
; QEMU_CPU: max,sve256=on
define <4 x i32> @conv2d(<4 x i64> %a0) vscale_range(2,16) {
  %v0 = trunc <4 x i64> %a0 to <4 x i8>
  %v1 = and <4 x i8> %v0, <i8 1, i8 1, i8 1, i8 1>
  %v2 = zext <4 x i8> %v1 to <4 x i32>
  ret <4 x i32> %v2
}
