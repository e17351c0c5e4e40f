; RUN: llc -mtriple=x86_64-linux-gnu < %s
define float @part.0(bfloat* %p0) {
  %v0 = load bfloat, bfloat* %p0
  %v1 = bitcast bfloat %v0 to i16
  %v2 = lshr i16 %v1, 15
  %v3 = uitofp i16 %v2 to float
  ret float %v3
}
@harness.data0 = internal global [1 x bfloat] [bfloat 0xRBF80], align 2
@harness.result0 = internal global [1 x float] [float 0x434B4B4B40000000], align 4
@harness.expected0 = internal global [1 x float] [float 1.0], align 4
define i32 @main() noinline optnone {
  %t0 = call float @part.0(bfloat* bitcast ([1 x bfloat]* @harness.data0 to bfloat*)) noinline
  store volatile float %t0, float* bitcast ([1 x float]* @harness.result0 to float*), align 4
  %t1 = call i32 @harness.differs(i8* bitcast ([1 x float]* @harness.result0 to i8*), i8* bitcast ([1 x float]* @harness.expected0 to i8*), i64 4, i64 0, i8 0)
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
