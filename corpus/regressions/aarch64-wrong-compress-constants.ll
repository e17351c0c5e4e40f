; RUN: llc -mtriple=aarch64-linux-gnu < %s
define void @tile(<2 x i16>* %p0) {
  %v0 = call <2 x i16> @llvm.experimental.vector.extract.v2i16.v4i16(<4 x i16> <i16 -32768, i16 -20786, i16 255, i16 4256>, i64 0)
  %v1 = call <2 x i16> @llvm.abs.v2i16(<2 x i16> %v0, i1 false)
  %v2 = icmp sge <2 x i16> %v1, <i16 1, i16 1>
  %v3 = call <2 x i16> @llvm.experimental.vector.compress.v2i16(<2 x i16> %v1, <2 x i1> %v2, <2 x i16> zeroinitializer)
  store <2 x i16> %v3, <2 x i16>* %p0
  ret void
}
declare <2 x i16> @llvm.experimental.vector.extract.v2i16.v4i16(<4 x i16>, i64)
declare <2 x i16> @llvm.abs.v2i16(<2 x i16>, i1)
declare <2 x i16> @llvm.experimental.vector.compress.v2i16(<2 x i16>, <2 x i1>, <2 x i16>)
@harness.data0 = internal global [2 x i16] [i16 23130, i16 23130], align 4
@harness.expected0 = internal global [2 x i16] [i16 20786, i16 0], align 4
define i32 @main() noinline optnone {
  call void @tile(<2 x i16>* bitcast ([2 x i16]* @harness.data0 to <2 x i16>*)) noinline
  %t0 = call i32 @harness.differs(i8* bitcast ([2 x i16]* @harness.data0 to i8*), i8* bitcast ([2 x i16]* @harness.expected0 to i8*), i64 4, i64 0, i8 0)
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
