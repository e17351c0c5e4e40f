; RUN: llc -mtriple=aarch64-linux-gnu -mattr=+bf16 < %s
define void @tile(<4 x i64> %a0, <4 x bfloat>* %p0) {
  %v0 = trunc <4 x i64> %a0 to <4 x i33>
  %v1 = sitofp <4 x i33> %v0 to <4 x bfloat>
  store <4 x bfloat> %v1, <4 x bfloat>* %p0
  ret void
}
@harness.data0 = internal global [4 x i64] [i64 2, i64 8173432396, i64 0, i64 2853627612], align 8
@harness.data1 = internal global [4 x bfloat] [bfloat 0xR5A5A, bfloat 0xR5A5A, bfloat 0xR5A5A, bfloat 0xR5A5A], align 8
@harness.expected0 = internal global [4 x bfloat] [bfloat 0xR4000, bfloat 0xR0000, bfloat 0xR0000, bfloat 0xR0000], align 8
@harness.checked0 = internal global [8 x i8] [i8 -1, i8 -1, i8 0, i8 0, i8 -1, i8 -1, i8 0, i8 0], align 1
define i32 @main() noinline optnone {
  %t0 = load volatile <4 x i64>, <4 x i64>* bitcast ([4 x i64]* @harness.data0 to <4 x i64>*), align 8
  call void @tile(<4 x i64> %t0, <4 x bfloat>* bitcast ([4 x bfloat]* @harness.data1 to <4 x bfloat>*)) noinline
  %t1 = call i32 @harness.differs.where(i8* bitcast ([4 x bfloat]* @harness.data1 to i8*), i8* bitcast ([4 x bfloat]* @harness.expected0 to i8*), i8* bitcast ([8 x i8]* @harness.checked0 to i8*), i64 8)
  ret i32 %t1
}
define internal i32 @harness.differs.where(i8* %got, i8* %want, i8* %checked, i64 %bytes) noinline optnone {
entry:
  br label %byte
byte:
  %i = phi i64 [ 0, %entry ], [ %next, %same ]
  %mask.at = getelementptr i8, i8* %checked, i64 %i
  %mask = load volatile i8, i8* %mask.at
  %open = icmp eq i8 %mask, 0
  br i1 %open, label %same, label %compare
compare:
  %got.at = getelementptr i8, i8* %got, i64 %i
  %want.at = getelementptr i8, i8* %want, i64 %i
  %g = load volatile i8, i8* %got.at
  %w = load volatile i8, i8* %want.at
  %bits = and i8 %g, %mask
  %right = icmp eq i8 %bits, %w
  br i1 %right, label %same, label %wrong
same:
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %bytes
  br i1 %done, label %good, label %byte
good:
  ret i32 0
wrong:
  ret i32 1
}
