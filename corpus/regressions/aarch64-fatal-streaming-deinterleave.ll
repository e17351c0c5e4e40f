; RUN: llc -mtriple=aarch64-linux-gnu -mattr=+sve < %s
; QEMU_CPU: max,sve256=on
define <8 x i32> @conv2d(<32 x i8> %a0) "aarch64_pstate_sm_compatible" {
  %v0 = shufflevector <32 x i8> %a0, <32 x i8> undef, <8 x i32> <i32 2, i32 6, i32 10, i32 14, i32 18, i32 22, i32 26, i32 30>
  %v1 = zext <8 x i8> %v0 to <8 x i32>
  ret <8 x i32> %v1
}
