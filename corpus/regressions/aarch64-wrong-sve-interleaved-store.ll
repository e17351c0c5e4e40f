; RUN: llc -mtriple=aarch64-linux-gnu -mattr=+sve < %s
; QEMU_CPU: max,sve256=on
define void @tile(<8 x i32> %a0, <4 x i32>* %p0, <8 x i32> %a1, <8 x i32> %a2) vscale_range(2,2) {
  %v0 = icmp ule <8 x i32> %a0, %a2
  %v1 = sext <8 x i1> %v0 to <8 x i32>
  %v2 = add <8 x i32> %v1, %a1
  %v3 = shufflevector <8 x i32> %v1, <8 x i32> %v2, <4 x i32> <i32 0, i32 8, i32 1, i32 9>
  store <4 x i32> %v3, <4 x i32>* %p0
  ret void
}
@harness.data0 = internal global [8 x i32] [i32 13573, i32 1073741824, i32 -65535, i32 -2147483647, i32 1, i32 -2147483648, i32 -1734064687, i32 1584296465], align 4
@harness.data1 = internal global [4 x i32] [i32 772495188, i32 2101071045, i32 -1342611371, i32 598739413], align 16
@harness.data2 = internal global [8 x i32] [i32 -65536, i32 -4097, i32 2987, i32 1243639566, i32 10740, i32 0, i32 33, i32 0], align 4
@harness.data3 = internal global [8 x i32] [i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 1], align 4
@harness.expected0 = internal global [4 x i32] [i32 0, i32 -65536, i32 0, i32 -4097], align 16
define i32 @main() noinline optnone vscale_range(2,2) {
  %t0 = load volatile <8 x i32>, <8 x i32>* bitcast ([8 x i32]* @harness.data0 to <8 x i32>*), align 4
  %t1 = load volatile <8 x i32>, <8 x i32>* bitcast ([8 x i32]* @harness.data2 to <8 x i32>*), align 4
  %t2 = load volatile <8 x i32>, <8 x i32>* bitcast ([8 x i32]* @harness.data3 to <8 x i32>*), align 4
  call void @tile(<8 x i32> %t0, <4 x i32>* bitcast ([4 x i32]* @harness.data1 to <4 x i32>*), <8 x i32> %t1, <8 x i32> %t2) noinline
  %t3 = call i32 @harness.differs(i8* bitcast ([4 x i32]* @harness.data1 to i8*), i8* bitcast ([4 x i32]* @harness.expected0 to i8*), i64 16, i64 0, i8 0)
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
