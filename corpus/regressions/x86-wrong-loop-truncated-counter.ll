; RUN: opt -mtriple=x86_64-linux-gnu -passes=loop-vectorize < %s | llc -mtriple=x86_64-linux-gnu
define void @t11.loop(i64* %p0) {
entry:
  br label %block0
block0:
  %v0 = phi i8 [ 0, %entry ], [ %v7, %block0 ]
  %v1 = sext i8 %v0 to i32
  %v2 = sext i32 %v1 to i64
  %v3 = trunc i64 %v2 to i1
  %v4 = select i1 %v3, i64 4294967297, i64 %v2
  %v5 = sext i32 %v1 to i64
  %v6 = getelementptr i64, i64* %p0, i64 %v5
  store i64 %v4, i64* %v6
  %v7 = add i8 %v0, 1
  %v8 = icmp slt i8 %v7, 17
  br i1 %v8, label %block0, label %block1
block1:
  ret void
}
@harness.data0 = internal global [17 x i64] [i64 5, i64 -4294967291, i64 -2, i64 -4294967289, i64 -4, i64 -4294967287, i64 -6, i64 -4294967285, i64 -8, i64 4, i64 3, i64 2, i64 3, i64 7, i64 2, i64 5, i64 3], align 8
@harness.expected0 = internal global [17 x i64] [i64 0, i64 4294967297, i64 2, i64 4294967297, i64 4, i64 4294967297, i64 6, i64 4294967297, i64 8, i64 4294967297, i64 10, i64 4294967297, i64 12, i64 4294967297, i64 14, i64 4294967297, i64 16], align 8
define i32 @main() noinline optnone {
  call void @t11.loop(i64* bitcast ([17 x i64]* @harness.data0 to i64*)) noinline
  %t0 = call i32 @harness.differs(i8* bitcast ([17 x i64]* @harness.data0 to i8*), i8* bitcast ([17 x i64]* @harness.expected0 to i8*), i64 136, i64 0, i8 0)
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
