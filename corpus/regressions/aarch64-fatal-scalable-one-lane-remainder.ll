; RUN: llc -mtriple=aarch64-linux-gnu -mattr=+sve < %s
; QEMU_CPU: max,sve128=on
define <vscale x 1 x i16> @conv2d(<vscale x 1 x i16> %a0, <vscale x 1 x i16> %a1) {
  %v0 = urem <vscale x 1 x i16> %a0, %a1
  ret <vscale x 1 x i16> %v0
}
