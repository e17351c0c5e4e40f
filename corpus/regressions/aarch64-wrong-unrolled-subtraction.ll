; RUN: opt -mtriple=aarch64-linux-gnu -mcpu=apple-m1 -O2 < %s | llc -mtriple=aarch64-linux-gnu -mcpu=apple-m1
define void @t0.loop(i32 %a0, <2 x i32> %a1, <2 x i32> %a2, <2 x i32>* %p0) {
entry:
  br label %block0
block0:
  %v0 = phi <2 x i32> [ %a2, %entry ], [ %v2, %block0 ]
  %v1 = phi i32 [ 0, %entry ], [ %v3, %block0 ]
  %v2 = sub <2 x i32> %v0, %a1
  %v3 = add i32 %v1, 1
  %v4 = icmp ne i32 %v3, %a0
  br i1 %v4, label %block0, label %block1
block1:
  store <2 x i32> %v2, <2 x i32>* %p0
  ret void
}
@harness.data0 = internal global [1 x i32] [i32 20], align 4
@harness.data1 = internal global [2 x i32] [i32 1, i32 6], align 4
@harness.data2 = internal global [2 x i32] [i32 5, i32 1], align 4
@harness.data3 = internal global [2 x i32] [i32 100861184, i32 50791686], align 8
@harness.expected0 = internal global [2 x i32] [i32 -15, i32 -119], align 8
define i32 @main() noinline optnone {
  %t0 = load volatile i32, i32* bitcast ([1 x i32]* @harness.data0 to i32*), align 4
  %t1 = load volatile <2 x i32>, <2 x i32>* bitcast ([2 x i32]* @harness.data1 to <2 x i32>*), align 4
  %t2 = load volatile <2 x i32>, <2 x i32>* bitcast ([2 x i32]* @harness.data2 to <2 x i32>*), align 4
  call void @t0.loop(i32 %t0, <2 x i32> %t1, <2 x i32> %t2, <2 x i32>* bitcast ([2 x i32]* @harness.data3 to <2 x i32>*)) noinline
  %t3 = call i32 @harness.differs(i8* bitcast ([2 x i32]* @harness.data3 to i8*), i8* bitcast ([2 x i32]* @harness.expected0 to i8*), i64 8, i64 0, i8 0)
  ret i32 %t3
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
