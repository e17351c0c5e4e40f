; RUN: llc -mtriple=x86_64-linux-gnu < %s
define <16 x i8> @tile(<16 x float> %a0) {
  %v0 = fptoui <16 x float> %a0 to <16 x i4>
  %v1 = shl <16 x i4> %v0, <i4 3, i4 3, i4 3, i4 3, i4 3, i4 3, i4 3, i4 3, i4 3, i4 3, i4 3, i4 3, i4 3, i4 3, i4 3, i4 3>
  %v2 = zext <16 x i4> %v1 to <16 x i8>
  ret <16 x i8> %v2
}
@harness.data0 = internal global [16 x float] [float 0x3FFC5CB0A0000000, float 0x3FC794E1E0000000, float 0xC07DBAB040000000, float 0x3FCC7F45E0000000, float 0xC054D8AD60000000, float 0xC054D7E180000000, float 0xBFF198DF40000000, float 0x406F5BC4C0000000, float 0xC014B8B180000000, float 0xBFD1C264A0000000, float 0x4048357500000000, float 0x402F7ECCC0000000, float 0x405D0CCB20000000, float 0xC08296CDE0000000, float 0x4027FF6EE0000000, float 0xC02B671CE0000000], align 4
@harness.result0 = internal global [16 x i8] [i8 90, i8 90, i8 90, i8 90, i8 90, i8 90, i8 90, i8 90, i8 90, i8 90, i8 90, i8 90, i8 90, i8 90, i8 90, i8 90], align 1
@harness.expected0 = internal global [16 x i8] [i8 8, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 8, i8 0, i8 0, i8 8, i8 0], align 1
@harness.checked0 = internal global [16 x i8] [i8 -1, i8 -1, i8 0, i8 -1, i8 0, i8 0, i8 0, i8 0, i8 0, i8 -1, i8 0, i8 -1, i8 0, i8 0, i8 -1, i8 0], align 1
define i32 @main() noinline optnone {
  %t0 = load volatile <16 x float>, <16 x float>* bitcast ([16 x float]* @harness.data0 to <16 x float>*), align 4
  %t1 = call <16 x i8> @tile(<16 x float> %t0) noinline
  store volatile <16 x i8> %t1, <16 x i8>* bitcast ([16 x i8]* @harness.result0 to <16 x i8>*), align 1
  %t2 = call i32 @harness.differs.where(i8* bitcast ([16 x i8]* @harness.result0 to i8*), i8* bitcast ([16 x i8]* @harness.expected0 to i8*), i8* bitcast ([16 x i8]* @harness.checked0 to i8*), i64 16)
  ret i32 %t2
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
