; RUN: llc -mtriple=x86_64-linux-gnu < %s
define void @tile(<1 x i8>* %p0, i8 %a0, <1 x i8>* %p1) {
entry:
  %v0 = trunc i8 %a0 to i1
  %v1 = load <1 x i8>, <1 x i8>* %p0
  %v2 = trunc <1 x i8> %v1 to <1 x i4>
  %v3 = call <1 x i4> @llvm.smax.v1i4(<1 x i4> %v2, <1 x i4> zeroinitializer)
  br label %block0
block0:
  %v4 = zext <1 x i4> %v3 to <1 x i8>
  store <1 x i8> %v4, <1 x i8>* %p1
  br i1 %v0, label %block1, label %block0
block1:
  ret void
}
declare <1 x i4> @llvm.smax.v1i4(<1 x i4>, <1 x i4>)
@harness.data0 = internal global [1 x i8] [i8 127], align 1
@harness.data1 = internal global [1 x i8] [i8 1], align 1
@harness.data2 = internal global [1 x i8] [i8 90], align 1
@harness.expected0 = internal global [1 x i8] zeroinitializer, align 1
define i32 @main() noinline optnone {
  %t0 = load volatile i8, i8* bitcast ([1 x i8]* @harness.data1 to i8*), align 1
  call void @tile(<1 x i8>* bitcast ([1 x i8]* @harness.data0 to <1 x i8>*), i8 %t0, <1 x i8>* bitcast ([1 x i8]* @harness.data2 to <1 x i8>*)) noinline
  %t1 = call i32 @harness.differs(i8* bitcast ([1 x i8]* @harness.data2 to i8*), i8* bitcast ([1 x i8]* @harness.expected0 to i8*), i64 1, i64 0, i8 0)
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
