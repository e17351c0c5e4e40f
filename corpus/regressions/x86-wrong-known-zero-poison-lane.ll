; RUN: llc -mtriple=x86_64-linux-gnu -mattr=+sse4.1 < %s
define <2 x i32> @t12.lanes(<2 x float> %a0) {
  %v0 = fptoui <2 x float> %a0 to <2 x i16>
  %v1 = sext <2 x i16> %v0 to <2 x i32>
  %v2 = shufflevector <2 x i32> zeroinitializer, <2 x i32> %v1, <2 x i32> <i32 0, i32 3>
  ret <2 x i32> %v2
}
@harness.data0 = internal global [2 x float] [float -2.0, float 1.0], align 4
@harness.result0 = internal global [2 x i32] [i32 1515870810, i32 1515870810], align 4
@harness.expected0 = internal global [2 x i32] [i32 0, i32 1], align 4
define i32 @main() noinline optnone {
  %t0 = load volatile <2 x float>, <2 x float>* bitcast ([2 x float]* @harness.data0 to <2 x float>*), align 4
  %t1 = call <2 x i32> @t12.lanes(<2 x float> %t0) noinline
  store volatile <2 x i32> %t1, <2 x i32>* bitcast ([2 x i32]* @harness.result0 to <2 x i32>*), align 4
  %t2 = call i32 @harness.differs(i8* bitcast ([2 x i32]* @harness.result0 to i8*), i8* bitcast ([2 x i32]* @harness.expected0 to i8*), i64 8, i64 0, i8 0)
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
