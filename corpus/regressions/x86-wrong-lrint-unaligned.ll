; RUN: llc -mtriple=x86_64-linux-gnu < %s
define <4 x i32> @t16.lanes(<4 x float>* %p0) {
  %v0 = load <4 x float>, <4 x float>* %p0, align 4
  %v1 = call <4 x i32> @llvm.lrint.v4i32.v4f32(<4 x float> %v0)
  ret <4 x i32> %v1
}
declare <4 x i32> @llvm.lrint.v4i32.v4f32(<4 x float>)
@harness.data0 = internal global [16 x float] [float 0.0, float 2.0, float -2.0, float 3.0, float 0.0, float -2.0, float 0.0, float 1.0, float -2.0, float 1.0, float -1.0, float 1.0, float -3.0, float -1.0, float -2.0, float 3.0], align 64
@harness.result0 = internal global [4 x i32] [i32 1515870810, i32 1515870810, i32 1515870810, i32 1515870810], align 4
@harness.expected0 = internal global [4 x i32] [i32 2, i32 -2, i32 3, i32 0], align 4
define i32 @main() noinline optnone {
  %t0 = getelementptr i8, i8* bitcast ([16 x float]* @harness.data0 to i8*), i64 4
  %t1 = bitcast i8* %t0 to <4 x float>*
  %t2 = call <4 x i32> @t16.lanes(<4 x float>* %t1) noinline
  store volatile <4 x i32> %t2, <4 x i32>* bitcast ([4 x i32]* @harness.result0 to <4 x i32>*), align 4
  %t3 = call i32 @harness.differs(i8* bitcast ([4 x i32]* @harness.result0 to i8*), i8* bitcast ([4 x i32]* @harness.expected0 to i8*), i64 16, i64 0, i8 0)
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
