; RUN: llc -mtriple=aarch64-linux-gnu -mattr=+strict-align,+sve < %s
; QEMU_CPU: max,sve256=on
define void @conv2d(<vscale x 2 x i32> %a0, <vscale x 2 x i32>* %p0) {
  store <vscale x 2 x i32> %a0, <vscale x 2 x i32>* %p0, align 1
  ret void
}
