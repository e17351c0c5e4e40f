; RUN: llc -mtriple=aarch64-linux-gnu -mattr=+sve < %s
; QEMU_CPU: max,sve256=on
define void @conv2d(<16 x float> %a0, <16 x bfloat>* %p0) vscale_range(2,16) {
  %v0 = fptrunc <16 x float> %a0 to <16 x bfloat>
  store <16 x bfloat> %v0, <16 x bfloat>* %p0
  ret void
}
