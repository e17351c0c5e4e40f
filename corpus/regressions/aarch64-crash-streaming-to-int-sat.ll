; RUN: llc -mtriple=aarch64-linux-gnu < %s
define i32 @conv2d(float %a0) "aarch64_pstate_sm_compatible" "target-cpu"="cortex-a510" {
  %v0 = call i32 @llvm.fptosi.sat.i32.f32(float %a0)
  %v1 = call i32 @llvm.uadd.sat.i32(i32 %v0, i32 1)
  ret i32 %v1
}
declare i32 @llvm.fptosi.sat.i32.f32(float)
declare i32 @llvm.uadd.sat.i32(i32, i32)
