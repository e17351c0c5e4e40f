; RUN: opt -mtriple=aarch64-linux-gnu -passes=early-cse < %s | llc -mtriple=aarch64-linux-gnu
define void @part.0(<3 x float>* %p0) {
  %v0 = trunc <4 x i32> <i32 1, i32 1, i32 1, i32 1> to <4 x i24>
  %v1 = bitcast <4 x i24> %v0 to <3 x float>
  store <3 x float> %v1, <3 x float>* %p0
  ret void
}
@harness.data0 = internal global [4 x float] [float 0x434B4B4B40000000, float 0x434B4B4B40000000, float 0x434B4B4B40000000, float 0x434B4B4B40000000], align 16
@harness.expected0 = internal global [4 x float] [float 0x3820000020000000, float 0x37A0000000000000, float 0x3720000000000000, float 0x434B4B4B40000000], align 16
define i32 @main() noinline optnone {
  call void @part.0(<3 x float>* bitcast ([4 x float]* @harness.data0 to <3 x float>*)) noinline
  %t0 = call i32 @harness.differs(i8* bitcast ([4 x float]* @harness.data0 to i8*), i8* bitcast ([4 x float]* @harness.expected0 to i8*), i64 16, i64 0, i8 0)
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
