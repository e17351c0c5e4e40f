; RUN: opt -mtriple=aarch64-linux-gnu -mattr=+dotprod -passes=loop-vectorize < %s | llc -mtriple=aarch64-linux-gnu -mattr=+dotprod
define i32 @part.0(i32 %a0, i32 %a1, i8 %a2, i8* %p0) {
entry:
  br label %block0
block0:
  %v0 = phi i32 [ %v6, %block0 ], [ %a1, %entry ]
  %v1 = phi i32 [ %v7, %block0 ], [ 0, %entry ]
  %v2 = load i8, i8* %p0
  %v3 = zext i8 %v2 to i32
  %v4 = zext i8 %a2 to i32
  %v5 = mul i32 %v4, %v3
  %v6 = sub nuw i32 %v0, %v5
  %v7 = add i32 %v1, 1
  %v8 = icmp eq i32 %v7, %a0
  br i1 %v8, label %block1, label %block0
block1:
  ret i32 %v6
}
@harness.data0 = internal global [1 x i32] [i32 1021], align 4
@harness.data1 = internal global [1 x i32] [i32 982056625], align 4
@harness.data2 = internal global [1 x i8] [i8 3], align 1
@harness.data3 = internal global [1 x i8] [i8 5], align 1
@harness.result0 = internal global [1 x i32] [i32 1515870810], align 4
@harness.expected0 = internal global [1 x i32] [i32 982041310], align 4
define i32 @main() noinline optnone {
  %t0 = load volatile i32, i32* bitcast ([1 x i32]* @harness.data0 to i32*), align 4
  %t1 = load volatile i32, i32* bitcast ([1 x i32]* @harness.data1 to i32*), align 4
  %t2 = load volatile i8, i8* bitcast ([1 x i8]* @harness.data2 to i8*), align 1
  %t3 = call i32 @part.0(i32 %t0, i32 %t1, i8 %t2, i8* bitcast ([1 x i8]* @harness.data3 to i8*)) noinline
  store volatile i32 %t3, i32* bitcast ([1 x i32]* @harness.result0 to i32*), align 4
  %t4 = call i32 @harness.differs(i8* bitcast ([1 x i32]* @harness.result0 to i8*), i8* bitcast ([1 x i32]* @harness.expected0 to i8*), i64 4, i64 0, i8 0)
  ret i32 %t4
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
