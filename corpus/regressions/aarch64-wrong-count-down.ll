; RUN: llc -mtriple=aarch64-linux-gnu -mattr=+dotprod < %s
define i8 @t8.loop(<8 x i8> %a0) {
  %v0 = trunc <8 x i8> %a0 to <8 x i1>
  %v1 = sext <8 x i1> %v0 to <8 x i8>
  %v2 = call <2 x i8> @llvm.experimental.vector.partial.reduce.add.v2i8.v8i8(<2 x i8> zeroinitializer, <8 x i8> %v1)
  %v3 = call i8 @llvm.vector.reduce.add.v2i8(<2 x i8> %v2)
  ret i8 %v3
}
declare <2 x i8> @llvm.experimental.vector.partial.reduce.add.v2i8.v8i8(<2 x i8>, <8 x i8>)
declare i8 @llvm.vector.reduce.add.v2i8(<2 x i8>)
@harness.data0 = internal global [8 x i8] [i8 0, i8 1, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0], align 1
@harness.result0 = internal global [1 x i8] [i8 90], align 1
@harness.expected0 = internal global [1 x i8] [i8 -1], align 1
define i32 @main() noinline optnone {
  %t0 = load volatile <8 x i8>, <8 x i8>* bitcast ([8 x i8]* @harness.data0 to <8 x i8>*), align 1
  %t1 = call i8 @t8.loop(<8 x i8> %t0) noinline
  store volatile i8 %t1, i8* bitcast ([1 x i8]* @harness.result0 to i8*), align 1
  %t2 = call i32 @harness.differs(i8* bitcast ([1 x i8]* @harness.result0 to i8*), i8* bitcast ([1 x i8]* @harness.expected0 to i8*), i64 1, i64 0, i8 0)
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
