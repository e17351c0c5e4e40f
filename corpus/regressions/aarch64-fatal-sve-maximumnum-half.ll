; RUN: llc -mtriple=aarch64-linux-gnu -mattr=+sve < %s
; QEMU_CPU: max,sve256=on
define <vscale x 4 x half> @t5(<vscale x 4 x half> %a0, <vscale x 4 x half> %a1) {
  %v0 = call <vscale x 4 x half> @llvm.maximumnum.nxv4f16(<vscale x 4 x half> %a0, <vscale x 4 x half> %a1)
  ret <vscale x 4 x half> %v0
}
declare <vscale x 4 x half> @llvm.maximumnum.nxv4f16(<vscale x 4 x half>, <vscale x 4 x half>)
