; RUN: llc -mtriple=aarch64-linux-gnu -mattr=+sve < %s
; QEMU_CPU: max,sve128=on
define i32 @conv2d(float %a0) nosync "aarch64_pstate_sm_compatible" {
  %v0 = call i32 @llvm.fptosi.sat.i32.f32(float %a0)
  ret i32 %v0
}
declare i32 @llvm.fptosi.sat.i32.f32(float)
