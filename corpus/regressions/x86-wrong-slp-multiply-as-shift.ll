; RUN: opt -mtriple=x86_64-linux-gnu -mattr=+sse4.1 -passes=slp-vectorizer < %s | llc -mtriple=x86_64-linux-gnu -mattr=+sse4.1
define void @part.0(i32 %a0, i32* %p0, i32 %a1, i32 %a2, i32 %a3) {
  %v0 = mul i32 %a2, 0
  %v1 = mul i32 %a3, 1
  %v2 = mul i32 %a0, 0
  %v3 = ashr i32 %a1, 0
  %v4 = getelementptr i32, i32* %p0, i32 8
  store i32 %v0, i32* %v4
  %v5 = getelementptr i32, i32* %p0, i32 9
  store i32 %v1, i32* %v5
  %v6 = getelementptr i32, i32* %p0, i32 10
  store i32 %v2, i32* %v6
  %v7 = getelementptr i32, i32* %p0, i32 11
  store i32 %v3, i32* %v7
  ret void
}
@harness.data0 = internal global [1 x i32] [i32 1], align 4
@harness.data1 = internal global [12 x i32] [i32 1515870810, i32 1515870810, i32 1515870810, i32 1515870810, i32 1515870810, i32 1515870810, i32 1515870810, i32 1515870810, i32 1515870810, i32 1515870810, i32 1515870810, i32 1515870810], align 4
@harness.data2 = internal global [1 x i32] [i32 5], align 4
@harness.data3 = internal global [1 x i32] zeroinitializer, align 4
@harness.data4 = internal global [1 x i32] [i32 6], align 4
@harness.expected0 = internal global [12 x i32] [i32 1515870810, i32 1515870810, i32 1515870810, i32 1515870810, i32 1515870810, i32 1515870810, i32 1515870810, i32 1515870810, i32 0, i32 6, i32 0, i32 5], align 4
define i32 @main() noinline optnone {
  %t0 = load volatile i32, i32* bitcast ([1 x i32]* @harness.data0 to i32*), align 4
  %t1 = load volatile i32, i32* bitcast ([1 x i32]* @harness.data2 to i32*), align 4
  %t2 = load volatile i32, i32* bitcast ([1 x i32]* @harness.data3 to i32*), align 4
  %t3 = load volatile i32, i32* bitcast ([1 x i32]* @harness.data4 to i32*), align 4
  call void @part.0(i32 %t0, i32* bitcast ([12 x i32]* @harness.data1 to i32*), i32 %t1, i32 %t2, i32 %t3) noinline
  %t4 = call i32 @harness.differs(i8* bitcast ([12 x i32]* @harness.data1 to i8*), i8* bitcast ([12 x i32]* @harness.expected0 to i8*), i64 48, i64 0, i8 0)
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
