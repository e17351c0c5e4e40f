; RUN: opt -mtriple=aarch64-linux-gnu -mattr=+sve -passes=loop-vectorize < %s | llc -mtriple=aarch64-linux-gnu -mattr=+sve
; QEMU_CPU: max,sve128=on
define void @conv2d(bfloat %a0, i32* %p0) {
entry:
  br label %block0
block0:
  %v0 = phi i32 [ 0, %entry ], [ %v2, %block0 ]
  %v1 = call i32 @llvm.fptoui.sat.i32.bf16(bfloat %a0)
  store i32 %v1, i32* %p0
  %v2 = add i32 %v0, 1
  %v3 = icmp eq i32 %v2, 11
  br i1 %v3, label %block1, label %block0
block1:
  ret void
}
declare i32 @llvm.fptoui.sat.i32.bf16(bfloat)
