; RUN: llc -mtriple=aarch64-linux-gnu -mattr=+sve < %s
; QEMU_CPU: max,sve128=on
define <8 x i32> @conv2d(<8 x i32> %a0, <8 x i8> %a1, <8 x i32> %a2) {
  %v0 = trunc <8 x i8> %a1 to <8 x i1>
  %v1 = call <8 x i32> @llvm.experimental.vector.compress.v8i32(<8 x i32> %a0, <8 x i1> %v0, <8 x i32> %a2)
  ret <8 x i32> %v1
}
declare <8 x i32> @llvm.experimental.vector.compress.v8i32(<8 x i32>, <8 x i1>, <8 x i32>)
@harness.data0 = internal global [8 x i32] [i32 -2940, i32 -3840, i32 -2760, i32 -5910, i32 -1680, i32 -7650, i32 0, i32 -2910], align 4
@harness.data1 = internal global [8 x i8] [i8 0, i8 1, i8 0, i8 1, i8 0, i8 1, i8 1, i8 0], align 1
@harness.data2 = internal global [8 x i32] [i32 -2910, i32 -2910, i32 -2910, i32 -2910, i32 -2940, i32 -2760, i32 -1680, i32 -2910], align 4
@harness.result0 = internal global [8 x i32] [i32 1515870810, i32 1515870810, i32 1515870810, i32 1515870810, i32 1515870810, i32 1515870810, i32 1515870810, i32 1515870810], align 4
@harness.expected0 = internal global [8 x i32] [i32 -3840, i32 -5910, i32 -7650, i32 0, i32 -2940, i32 -2760, i32 -1680, i32 -2910], align 4
define i32 @main() noinline optnone {
  %t0 = load volatile <8 x i32>, <8 x i32>* bitcast ([8 x i32]* @harness.data0 to <8 x i32>*), align 4
  %t1 = load volatile <8 x i8>, <8 x i8>* bitcast ([8 x i8]* @harness.data1 to <8 x i8>*), align 1
  %t2 = load volatile <8 x i32>, <8 x i32>* bitcast ([8 x i32]* @harness.data2 to <8 x i32>*), align 4
  %t3 = call <8 x i32> @conv2d(<8 x i32> %t0, <8 x i8> %t1, <8 x i32> %t2) noinline
  store volatile <8 x i32> %t3, <8 x i32>* bitcast ([8 x i32]* @harness.result0 to <8 x i32>*), align 4
  %t4 = call i32 @harness.differs(i8* bitcast ([8 x i32]* @harness.result0 to i8*), i8* bitcast ([8 x i32]* @harness.expected0 to i8*), i64 32, i64 0, i8 0)
  ret i32 %t4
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
