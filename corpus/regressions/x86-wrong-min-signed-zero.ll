; RUN: llc -mtriple=x86_64-linux-gnu < %s
define <4 x float> @tile(<4 x float> %a0, <4 x float> %a1) {
  %v0 = fcmp nnan ninf uge <4 x float> %a0, %a1
  %v1 = select <4 x i1> %v0, <4 x float> %a1, <4 x float> %a0
  ret <4 x float> %v1
}
@harness.data0 = internal global [4 x float] [float 0.0, float 2.5, float 1.0, float -165.75], align 4
@harness.data1 = internal global [4 x float] [float -0.0, float -131.5, float 0x7FF0000000000000, float 0x4250000000000000], align 4
@harness.result0 = internal global [4 x float] [float 0x434B4B4B40000000, float 0x434B4B4B40000000, float 0x434B4B4B40000000, float 0x434B4B4B40000000], align 4
@harness.expected0 = internal global [4 x float] [float -0.0, float -131.5, float 0.0, float -165.75], align 4
@harness.checked0 = internal global [16 x i8] [i8 -1, i8 -1, i8 -1, i8 -1, i8 -1, i8 -1, i8 -1, i8 -1, i8 0, i8 0, i8 0, i8 0, i8 -1, i8 -1, i8 -1, i8 -1], align 1
define i32 @main() noinline optnone {
  %t0 = load volatile <4 x float>, <4 x float>* bitcast ([4 x float]* @harness.data0 to <4 x float>*), align 4
  %t1 = load volatile <4 x float>, <4 x float>* bitcast ([4 x float]* @harness.data1 to <4 x float>*), align 4
  %t2 = call <4 x float> @tile(<4 x float> %t0, <4 x float> %t1) noinline
  store volatile <4 x float> %t2, <4 x float>* bitcast ([4 x float]* @harness.result0 to <4 x float>*), align 4
  %t3 = call i32 @harness.differs.where(i8* bitcast ([4 x float]* @harness.result0 to i8*), i8* bitcast ([4 x float]* @harness.expected0 to i8*), i8* bitcast ([16 x i8]* @harness.checked0 to i8*), i64 16)
  ret i32 %t3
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
