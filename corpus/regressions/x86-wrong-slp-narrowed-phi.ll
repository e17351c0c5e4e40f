; RUN: opt -mtriple=x86_64-linux-gnu -mattr=+sse4.1 -passes=slp-vectorizer < %s | llc -mtriple=x86_64-linux-gnu -mattr=+sse4.1
define void @part.0(i64* %p0, i16 %a0) {
entry:
  %v0 = sext i16 %a0 to i32
  %v1 = sext i16 0 to i32
  br label %block0
block0:
  %v2 = phi i32 [ %v1, %entry ], [ %v9, %block0 ]
  %v3 = phi i32 [ %v0, %entry ], [ %v8, %block0 ]
  %v4 = add i32 %v3, 0
  %v5 = trunc i32 %v4 to i8
  %v6 = add i32 %v2, 0
  %v7 = trunc i32 %v6 to i8
  %v8 = sext i8 %v5 to i32
  %v9 = sext i8 %v7 to i32
  br i1 false, label %block0, label %block1
block1:
  %v10 = zext i32 %v8 to i64
  %v11 = zext i32 %v9 to i64
  store i64 %v10, i64* %p0
  %v12 = getelementptr i64, i64* %p0, i64 1
  store i64 %v11, i64* %v12
  ret void
}
@harness.data0 = internal global [2 x i64] [i64 6510615555426900570, i64 6510615555426900570], align 8
@harness.data1 = internal global [1 x i16] [i16 -335], align 2
@harness.expected0 = internal global [2 x i64] [i64 4294967217, i64 0], align 8
define i32 @main() noinline optnone {
  %t0 = load volatile i16, i16* bitcast ([1 x i16]* @harness.data1 to i16*), align 2
  call void @part.0(i64* bitcast ([2 x i64]* @harness.data0 to i64*), i16 %t0) noinline
  %t1 = call i32 @harness.differs(i8* bitcast ([2 x i64]* @harness.data0 to i8*), i8* bitcast ([2 x i64]* @harness.expected0 to i8*), i64 16, i64 0, i8 0)
  ret i32 %t1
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
