; RUN: opt -mtriple=x86_64-linux-gnu -passes=instcombine < %s | llc -mtriple=x86_64-linux-gnu
define <2 x float> @t9.loop(<2 x i8>* %p0, <2 x float> %a0, <2 x float> %a1) {
  %v0 = load <2 x i8>, <2 x i8>* %p0
  %v1 = trunc <2 x i8> %v0 to <2 x i1>
  %v2 = fdiv ninf arcp <2 x float> %a0, %a1
  %v3 = select nnan ninf <2 x i1> %v1, <2 x float> %v2, <2 x float> %a0
  ret <2 x float> %v3
}
@harness.data0 = internal global [2 x i8] zeroinitializer, align 2
@harness.data1 = internal global [2 x float] [float -2.0, float -2.0], align 4
@harness.data2 = internal global [2 x float] [float 4.0, float -2.0], align 4
@harness.result0 = internal global [2 x float] [float 0x434B4B4B40000000, float 0x434B4B4B40000000], align 4
@harness.expected0 = internal global [2 x float] [float -2.0, float -2.0], align 4
define i32 @main() noinline optnone {
  %t0 = load volatile <2 x float>, <2 x float>* bitcast ([2 x float]* @harness.data1 to <2 x float>*), align 4
  %t1 = load volatile <2 x float>, <2 x float>* bitcast ([2 x float]* @harness.data2 to <2 x float>*), align 4
  %t2 = call <2 x float> @t9.loop(<2 x i8>* bitcast ([2 x i8]* @harness.data0 to <2 x i8>*), <2 x float> %t0, <2 x float> %t1) noinline
  store volatile <2 x float> %t2, <2 x float>* bitcast ([2 x float]* @harness.result0 to <2 x float>*), align 4
  %t3 = call i32 @harness.differs(i8* bitcast ([2 x float]* @harness.result0 to i8*), i8* bitcast ([2 x float]* @harness.expected0 to i8*), i64 8, i64 0, i8 0)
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
