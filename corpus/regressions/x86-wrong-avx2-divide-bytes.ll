; RUN: llc -mtriple=x86_64-linux-gnu -mcpu=haswell < %s
define void @tile(<2 x i8>* %p0, <2 x i32> %a0, <2 x i8>* %p1) {
  %v0 = load <2 x i8>, <2 x i8>* %p1
  %v1 = sdiv <2 x i8> %v0, <i8 6, i8 6>
  %v2 = shufflevector <2 x i8> %v1, <2 x i8> undef, <2 x i32> <i32 1, i32 0>
  %v3 = sext <2 x i8> %v2 to <2 x i32>
  %v4 = add <2 x i32> %a0, %v3
  %v5 = trunc <2 x i32> %v4 to <2 x i8>
  store <2 x i8> %v5, <2 x i8>* %p0
  ret void
}
@harness.data0 = internal global [2 x i8] [i8 90, i8 90], align 2
@harness.data1 = internal global [2 x i32] [i32 262143, i32 33], align 4
@harness.data2 = internal global [2 x i8] [i8 42, i8 2], align 2
@harness.expected0 = internal global [2 x i8] [i8 -1, i8 40], align 2
define i32 @main() noinline optnone {
  %t0 = load volatile <2 x i32>, <2 x i32>* bitcast ([2 x i32]* @harness.data1 to <2 x i32>*), align 4
  call void @tile(<2 x i8>* bitcast ([2 x i8]* @harness.data0 to <2 x i8>*), <2 x i32> %t0, <2 x i8>* bitcast ([2 x i8]* @harness.data2 to <2 x i8>*)) noinline
  %t1 = call i32 @harness.differs(i8* bitcast ([2 x i8]* @harness.data0 to i8*), i8* bitcast ([2 x i8]* @harness.expected0 to i8*), i64 2, i64 0, i8 0)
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
