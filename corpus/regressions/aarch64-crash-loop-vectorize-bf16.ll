; RUN: opt -mtriple=aarch64-linux-gnu -mattr=+bf16,+sve -O2 < %s | llc -mtriple=aarch64-linux-gnu -mattr=+bf16,+sve
define void @to_integers(i32* %p0, i32 %a0, bfloat* %p1) {
entry:
  br label %block0
block0:
  %v0 = phi i32 [ 0, %entry ], [ %v6, %block1 ]
  %v1 = icmp slt i32 %v0, %a0
  br i1 %v1, label %block1, label %block2
block1:
  %v2 = load bfloat, bfloat* %p1
  %v3 = call i32 @llvm.fptoui.sat.i32.bf16(bfloat %v2)
  %v4 = sext i32 %v0 to i64
  %v5 = getelementptr i32, i32* %p0, i64 %v4
  store i32 %v3, i32* %v5
  %v6 = add i32 %v0, 1
  br label %block0
block2:
  ret void
}
declare i32 @llvm.fptoui.sat.i32.bf16(bfloat)
