; RUN: llc -mtriple=aarch64-linux-gnu -mattr=+dotprod,+sve < %s
; QEMU_CPU: max,sve256=on
define i64 @t10.loop(<16 x i8> %a0, <2 x i64> %a1) {
  %v0 = zext <16 x i8> %a0 to <16 x i64>
  %v1 = call <2 x i64> @llvm.experimental.vector.partial.reduce.add.v2i64.v16i64(<2 x i64> %a1, <16 x i64> %v0)
  %v2 = call i64 @llvm.vector.reduce.add.v2i64(<2 x i64> %v1)
  ret i64 %v2
}
declare <2 x i64> @llvm.experimental.vector.partial.reduce.add.v2i64.v16i64(<2 x i64>, <16 x i64>)
declare i64 @llvm.vector.reduce.add.v2i64(<2 x i64>)
@harness.data0 = internal global [16 x i8] [i8 0, i8 0, i8 0, i8 0, i8 50, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 -1, i8 0, i8 0], align 1
@harness.data1 = internal global [2 x i64] zeroinitializer, align 8
@harness.result0 = internal global [1 x i64] [i64 6510615555426900570], align 8
@harness.expected0 = internal global [1 x i64] [i64 305], align 8
define i32 @main() noinline optnone {
  %t0 = load volatile <16 x i8>, <16 x i8>* bitcast ([16 x i8]* @harness.data0 to <16 x i8>*), align 1
  %t1 = load volatile <2 x i64>, <2 x i64>* bitcast ([2 x i64]* @harness.data1 to <2 x i64>*), align 8
  %t2 = call i64 @t10.loop(<16 x i8> %t0, <2 x i64> %t1) noinline
  store volatile i64 %t2, i64* bitcast ([1 x i64]* @harness.result0 to i64*), align 8
  %t3 = call i32 @harness.differs(i8* bitcast ([1 x i64]* @harness.result0 to i8*), i8* bitcast ([1 x i64]* @harness.expected0 to i8*), i64 8, i64 0, i8 0)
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
