; RUN: llc -mtriple=aarch64-linux-gnu -mattr=+sve < %s
; QEMU_CPU: max,sve256=on
define void @conv2d(<vscale x 2 x i1> %a0, <vscale x 2 x i1>* %p0) {
  store <vscale x 2 x i1> %a0, <vscale x 2 x i1>* %p0
  ret void
}
