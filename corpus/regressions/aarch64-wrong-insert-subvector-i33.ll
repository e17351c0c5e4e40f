; RUN: llc -mtriple=aarch64-linux-gnu < %s
define void @tile(<6 x i64>* %p0) {
  %v0 = call <6 x i33> @llvm.experimental.vector.insert.v6i33.v3i33(<6 x i33> zeroinitializer, <3 x i33> <i33 1, i33 1, i33 1>, i64 0)
  %v1 = zext <6 x i33> %v0 to <6 x i64>
  store <6 x i64> %v1, <6 x i64>* %p0
  ret void
}
declare <6 x i33> @llvm.experimental.vector.insert.v6i33.v3i33(<6 x i33>, <3 x i33>, i64)
@harness.data0 = internal global [8 x i64] [i64 6510615555426900570, i64 6510615555426900570, i64 6510615555426900570, i64 6510615555426900570, i64 6510615555426900570, i64 6510615555426900570, i64 6510615555426900570, i64 6510615555426900570], align 64
@harness.expected0 = internal global [8 x i64] [i64 1, i64 1, i64 1, i64 0, i64 0, i64 0, i64 6510615555426900570, i64 6510615555426900570], align 64
define i32 @main() noinline optnone {
  call void @tile(<6 x i64>* bitcast ([8 x i64]* @harness.data0 to <6 x i64>*)) noinline
  %t0 = call i32 @harness.differs(i8* bitcast ([8 x i64]* @harness.data0 to i8*), i8* bitcast ([8 x i64]* @harness.expected0 to i8*), i64 64, i64 0, i8 0)
  ret i32 %t0
}
define internal i32 @harness.differs(i8* %got, i8* %want, i64 %bytes, i64 %last, i8 %sign) noinline optnone {
entry:
  br label %byte
byte:
  %i = phi i64 [ 0, %entry ], [ %next, %same ]
  %seen = phi i8 [ 0, %entry ], [ %carry, %same ]
  %got.at = getelementptr i8, i8* %got, i64 %i
  %want.at = getelementptr i8, i8* %want, i64 %i
  %g = load volatile i8, i8* %got.at
  %w = load volatile i8, i8* %want.at
  %place = and i64 %i, %last
  %top = icmp eq i64 %place, %last
  %sign.bit = select i1 %top, i8 %sign, i8 0
  %value.bits = xor i8 %sign.bit, -1
  %value = and i8 %w, %value.bits
  %any = or i8 %seen, %value
  %zero = icmp eq i8 %any, 0
  %checked = select i1 %zero, i8 %value.bits, i8 -1
  %change = xor i8 %g, %w
  %error = and i8 %change, %checked
  %right = icmp eq i8 %error, 0
  br i1 %right, label %same, label %wrong
same:
  %carry = select i1 %top, i8 0, i8 %any
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %bytes
  br i1 %done, label %good, label %byte
good:
  ret i32 0
wrong:
  ret i32 1
}
