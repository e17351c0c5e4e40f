; RUN: opt -mtriple=aarch64-linux-gnu -O2 < %s | llc -mtriple=aarch64-linux-gnu
define void @pick(i16* %p0, i8* noalias %p1, i8 %a0) {
entry:
  br label %block0
block0:
  %v0 = phi i32 [ 0, %entry ], [ %v17, %block3 ]
  %v1 = icmp slt i32 %v0, 8
  br i1 %v1, label %block1, label %block4
block1:
  %v2 = sext i32 %v0 to i64
  %v3 = getelementptr i16, i16* %p0, i64 %v2
  %v4 = load i16, i16* %v3
  %v5 = sext i16 %v4 to i32
  %v6 = icmp slt i32 %v5, 253
  br i1 %v6, label %block2, label %block3
block2:
  br label %block3
block3:
  %v7 = phi i32 [ 0, %block2 ], [ 253, %block1 ]
  %v8 = trunc i32 %v7 to i8
  %v9 = zext i8 %v8 to i32
  %v10 = sext i8 %a0 to i32
  %v11 = icmp ugt i32 %v9, %v10
  %v12 = add i32 %v9, 1
  %v13 = select i1 %v11, i32 %v12, i32 %v10
  %v14 = trunc i32 %v13 to i8
  %v15 = sext i32 %v0 to i64
  %v16 = getelementptr i8, i8* %p1, i64 %v15
  store i8 %v14, i8* %v16
  %v17 = add i32 %v0, 1
  br label %block0
block4:
  ret void
}
@harness.data0 = internal global [8 x i16] [i16 319, i16 953, i16 456, i16 659, i16 423, i16 802, i16 908, i16 291], align 2
@harness.data1 = internal global [8 x i8] [i8 90, i8 90, i8 90, i8 90, i8 90, i8 90, i8 90, i8 90], align 1
@harness.data2 = internal global [1 x i8] [i8 -111], align 1
@harness.expected0 = internal global [8 x i8] [i8 -111, i8 -111, i8 -111, i8 -111, i8 -111, i8 -111, i8 -111, i8 -111], align 1
define i32 @main() noinline optnone {
  %t0 = load volatile i8, i8* bitcast ([1 x i8]* @harness.data2 to i8*), align 1
  call void @pick(i16* bitcast ([8 x i16]* @harness.data0 to i16*), i8* bitcast ([8 x i8]* @harness.data1 to i8*), i8 %t0) noinline
  %t1 = call i32 @harness.differs(i8* bitcast ([8 x i8]* @harness.data1 to i8*), i8* bitcast ([8 x i8]* @harness.expected0 to i8*), i64 8, i64 0, i8 0)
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
