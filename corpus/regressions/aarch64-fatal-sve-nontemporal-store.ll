; RUN: llc -mtriple=aarch64-linux-gnu -mattr=+sve < %s
; QEMU_CPU: max,sve256=on
define void @conv2d(<vscale x 2 x float> %a0, <vscale x 2 x float>* %p0, <vscale x 2 x i1> %a1) {
  call void @llvm.masked.store.nxv2f32.p0nxv2f32(<vscale x 2 x float> %a0, <vscale x 2 x float>* %p0, i32 1, <vscale x 2 x i1> %a1), !nontemporal !0
  ret void
}
declare void @llvm.masked.store.nxv2f32.p0nxv2f32(<vscale x 2 x float>, <vscale x 2 x float>*, i32, <vscale x 2 x i1>)
!0 = !{i32 1}
