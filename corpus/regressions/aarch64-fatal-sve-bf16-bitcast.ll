; RUN: llc -mtriple=aarch64-linux-gnu -mattr=+sve < %s
; QEMU_CPU: max,sve256=on
define <8 x i32> @tile(<16 x bfloat> %a0, <8 x i1> %a1, <8 x i32> %a2) vscale_range(2,2) {
  %v0 = bitcast <16 x bfloat> %a0 to <8 x i32>
  %v1 = select <8 x i1> %a1, <8 x i32> %v0, <8 x i32> %a2
  ret <8 x i32> %v1
}
