; RUN: llc -mtriple=x86_64-linux-gnu < %s
define coldcc { <8 x i8>, i64 } @t20.helper0(<8 x i8> %a0, <8 x i8> %a1) {
  %v0 = insertvalue { <8 x i8>, i64 } zeroinitializer, <8 x i8> %a1, 0
  ret { <8 x i8>, i64 } %v0
}
define void @t20.scalar(<8 x i8> %a0, <8 x i8> %a1, <8 x i8>* %p0) {
  %v0 = call coldcc { <8 x i8>, i64 } @t20.helper0(<8 x i8> %a1, <8 x i8> %a0)
  %v1 = extractvalue { <8 x i8>, i64 } %v0, 0
  store <8 x i8> %v1, <8 x i8>* %p0
  ret void
}
@harness.data0 = internal global [8 x i8] [i8 2, i8 2, i8 0, i8 6, i8 7, i8 3, i8 3, i8 6], align 1
@harness.data1 = internal global [8 x i8] [i8 2, i8 1, i8 0, i8 0, i8 5, i8 4, i8 1, i8 7], align 1
@harness.data2 = internal global [8 x i8] [i8 4, i8 7, i8 5, i8 1, i8 0, i8 5, i8 1, i8 3], align 8
@harness.expected0 = internal global [8 x i8] [i8 2, i8 2, i8 0, i8 6, i8 7, i8 3, i8 3, i8 6], align 8
define i32 @main() noinline optnone {
  %t0 = load volatile <8 x i8>, <8 x i8>* bitcast ([8 x i8]* @harness.data0 to <8 x i8>*), align 1
  %t1 = load volatile <8 x i8>, <8 x i8>* bitcast ([8 x i8]* @harness.data1 to <8 x i8>*), align 1
  call void @t20.scalar(<8 x i8> %t0, <8 x i8> %t1, <8 x i8>* bitcast ([8 x i8]* @harness.data2 to <8 x i8>*)) noinline
  %t2 = call i32 @harness.differs(i8* bitcast ([8 x i8]* @harness.data2 to i8*), i8* bitcast ([8 x i8]* @harness.expected0 to i8*), i64 8, i64 0, i8 0)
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
