; RUN: llc -mtriple=aarch64-linux-gnu -mattr=+sve < %s
; QEMU_CPU: max,sve128=on
define i1 @t1(<vscale x 2 x i1> %a0) {
  %v0 = call i1 @llvm.vector.reduce.mul.nxv2i1(<vscale x 2 x i1> %a0)
  ret i1 %v0
}
declare i1 @llvm.vector.reduce.mul.nxv2i1(<vscale x 2 x i1>)
