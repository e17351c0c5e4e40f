; RUN: llc -mtriple=x86_64-linux-gnu < %s
define <4 x i32> @t7.lanes(<4 x i16> %a0, i16 %a1) {
  %v0 = shufflevector <4 x i16> %a0, <4 x i16> <i16 poison, i16 poison, i16 -1, i16 poison>, <4 x i32> <i32 3, i32 poison, i32 6, i32 1>
  %v1 = insertelement <4 x i16> %v0, i16 %a1, i32 1
  %v2 = or <4 x i16> <i16 -1, i16 -1, i16 -64, i16 -1>, %v1
  %v3 = zext <4 x i16> %v2 to <4 x i32>
  ret <4 x i32> %v3
}
@harness.data0 = internal global [4 x i16] [i16 6, i16 6, i16 6, i16 2], align 2
@harness.data1 = internal global [1 x i16] [i16 1], align 2
@harness.result0 = internal global [4 x i32] [i32 1515870810, i32 1515870810, i32 1515870810, i32 1515870810], align 4
@harness.expected0 = internal global [4 x i32] [i32 65535, i32 65535, i32 65535, i32 65535], align 4
define i32 @main() noinline optnone {
  %t0 = load volatile <4 x i16>, <4 x i16>* bitcast ([4 x i16]* @harness.data0 to <4 x i16>*), align 2
  %t1 = load volatile i16, i16* bitcast ([1 x i16]* @harness.data1 to i16*), align 2
  %t2 = call <4 x i32> @t7.lanes(<4 x i16> %t0, i16 %t1) noinline
  store volatile <4 x i32> %t2, <4 x i32>* bitcast ([4 x i32]* @harness.result0 to <4 x i32>*), align 4
  %t3 = call i32 @harness.differs(i8* bitcast ([4 x i32]* @harness.result0 to i8*), i8* bitcast ([4 x i32]* @harness.expected0 to i8*), i64 16, i64 0, i8 0)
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
