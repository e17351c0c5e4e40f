; RUN: llc -mtriple=x86_64-linux-gnu -mattr=+avx2 < %s
define <8 x i32> @conv2d(<24 x i32>* %p0) {
  %v0 = load <24 x i32>, <24 x i32>* %p0
  %v1 = shufflevector <24 x i32> %v0, <24 x i32> undef, <4 x i32> <i32 12, i32 13, i32 14, i32 15>
  %v2 = icmp sgt <4 x i32> %v1, zeroinitializer
  %v3 = select <4 x i1> %v2, <4 x i32> %v1, <4 x i32> zeroinitializer
  %v4 = shufflevector <24 x i32> %v0, <24 x i32> undef, <4 x i32> <i32 16, i32 17, i32 18, i32 19>
  %v5 = icmp sgt <4 x i32> %v4, zeroinitializer
  %v6 = select <4 x i1> %v5, <4 x i32> %v4, <4 x i32> zeroinitializer
  %v7 = shufflevector <4 x i32> %v3, <4 x i32> %v6, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  ret <8 x i32> %v7
}
@harness.data0 = internal global [32 x i32] [i32 14097, i32 97, i32 7209, i32 -16796, i32 20384, i32 -14061, i32 19188, i32 -25856, i32 4445, i32 -2247, i32 0, i32 120, i32 22656, i32 24225, i32 0, i32 -1564, i32 14025, i32 255, i32 7923, i32 11557, i32 12978, i32 16065, i32 0, i32 -5332, i32 1515870810, i32 1515870810, i32 1515870810, i32 1515870810, i32 1515870810, i32 1515870810, i32 1515870810, i32 1515870810], align 128
@harness.result0 = internal global [8 x i32] [i32 1515870810, i32 1515870810, i32 1515870810, i32 1515870810, i32 1515870810, i32 1515870810, i32 1515870810, i32 1515870810], align 4
@harness.expected0 = internal global [8 x i32] [i32 22656, i32 24225, i32 0, i32 0, i32 14025, i32 255, i32 7923, i32 11557], align 4
define i32 @main() noinline optnone {
  %t0 = call <8 x i32> @conv2d(<24 x i32>* bitcast ([32 x i32]* @harness.data0 to <24 x i32>*)) noinline
  store volatile <8 x i32> %t0, <8 x i32>* bitcast ([8 x i32]* @harness.result0 to <8 x i32>*), align 4
  %t1 = call i32 @harness.differs(i8* bitcast ([8 x i32]* @harness.result0 to i8*), i8* bitcast ([8 x i32]* @harness.expected0 to i8*), i64 32, i64 0, i8 0)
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
