; RUN: llc -mtriple=x86_64-linux-gnu -mattr=+ssse3 < %s
define <2 x i32> @tile(<64 x i8> %a0) {
  %v0 = trunc <64 x i8> %a0 to <64 x i1>
  %v1 = bitcast <64 x i1> %v0 to <2 x i32>
  %v2 = call <2 x i32> @llvm.bitreverse.v2i32(<2 x i32> %v1)
  ret <2 x i32> %v2
}
declare <2 x i32> @llvm.bitreverse.v2i32(<2 x i32>)
@harness.data0 = internal global [64 x i8] c"\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\01\00\00\00\00\00\00\00\00\00\00\01\00\00\00\00\01\00\00\01\00\00\00\00\01\00\00\00\00\01\00\00\00\01\00\00\00\00\00\01\00\00\00", align 1
@harness.result0 = internal global [2 x i32] [i32 1515870810, i32 1515870810], align 4
@harness.expected0 = internal global [2 x i32] [i32 1024, i32 -2071715320], align 4
define i32 @main() noinline optnone {
  %t0 = load volatile <64 x i8>, <64 x i8>* bitcast ([64 x i8]* @harness.data0 to <64 x i8>*), align 1
  %t1 = call <2 x i32> @tile(<64 x i8> %t0) noinline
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
