; RUN: llc -mtriple=aarch64-linux-gnu -mattr=+sve < %s
; QEMU_CPU: max,sve256=on
define void @tile(<vscale x 2 x i32>* %p0, <vscale x 64 x i8>* %p1) {
  %v0 = load volatile <vscale x 2 x i32>, <vscale x 2 x i32>* %p0
  %v1 = bitcast <vscale x 2 x i32> %v0 to <vscale x 64 x i1>
  %v2 = zext <vscale x 64 x i1> %v1 to <vscale x 64 x i8>
  store <vscale x 64 x i8> %v2, <vscale x 64 x i8>* %p1
  ret void
}
@harness.data0 = internal global [4 x i32] [i32 2, i32 5, i32 6, i32 0], align 8
@harness.data1 = internal global [128 x i8] c"ZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZ", align 64
@harness.expected0 = internal global [128 x i8] c"\00\01\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\01\00\01\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\01\01\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00", align 64
define i32 @main() noinline optnone {
  call void @tile(<vscale x 2 x i32>* bitcast ([4 x i32]* @harness.data0 to <vscale x 2 x i32>*), <vscale x 64 x i8>* bitcast ([128 x i8]* @harness.data1 to <vscale x 64 x i8>*)) noinline
  %t0 = call i32 @harness.differs(i8* bitcast ([128 x i8]* @harness.data1 to i8*), i8* bitcast ([128 x i8]* @harness.expected0 to i8*), i64 128, i64 0, i8 0)
  ret i32 %t0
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
