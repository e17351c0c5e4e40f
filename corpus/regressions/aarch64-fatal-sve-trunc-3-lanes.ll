; RUN: llc -mtriple=aarch64-linux-gnu -mattr=+sve < %s
; QEMU_CPU: max,sve256=on
define void @tile(<3 x i64> %a0, <3 x i8>* %p0) vscale_range(2,2) {
  %v0 = trunc <3 x i64> %a0 to <3 x i32>
  %v1 = trunc <3 x i32> %v0 to <3 x i8>
  store <3 x i8> %v1, <3 x i8>* %p0
  ret void
}
