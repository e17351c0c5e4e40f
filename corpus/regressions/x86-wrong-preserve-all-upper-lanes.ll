; RUN: llc -mtriple=x86_64-linux-gnu -mattr=+avx < %s
define preserve_allcc <2 x i32> @t19.helper0(i32 %a0) {
  %v0 = insertelement <2 x i32> zeroinitializer, i32 %a0, i32 0
  %v1 = sub <2 x i32> zeroinitializer, %v0
  ret <2 x i32> %v1
}
define void @t19.scalar(<4 x i64>* %p0, i32 %a0, <4 x i64> %a1) {
  %v0 = call preserve_allcc <2 x i32> @t19.helper0(i32 %a0)
  store <4 x i64> %a1, <4 x i64>* %p0
  ret void
}
@harness.data0 = internal global [4 x i64] [i64 6, i64 0, i64 1, i64 3], align 32
@harness.data1 = internal global [1 x i32] [i32 7], align 4
@harness.data2 = internal global [4 x i64] [i64 6, i64 0, i64 1, i64 3], align 8
@harness.expected0 = internal global [4 x i64] [i64 6, i64 0, i64 1, i64 3], align 32
define i32 @main() noinline optnone {
  %t0 = load volatile i32, i32* bitcast ([1 x i32]* @harness.data1 to i32*), align 4
  %t1 = load volatile <4 x i64>, <4 x i64>* bitcast ([4 x i64]* @harness.data2 to <4 x i64>*), align 8
  call void @t19.scalar(<4 x i64>* bitcast ([4 x i64]* @harness.data0 to <4 x i64>*), i32 %t0, <4 x i64> %t1) noinline
  %t2 = call i32 @harness.differs(i8* bitcast ([4 x i64]* @harness.data0 to i8*), i8* bitcast ([4 x i64]* @harness.expected0 to i8*), i64 32, i64 0, i8 0)
  ret i32 %t2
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
