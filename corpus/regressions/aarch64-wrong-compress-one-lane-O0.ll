; RUN: llc -mtriple=aarch64-linux-gnu -O0 < %s
define void @part.0(<1 x double>* %p0, <1 x double>* %p1) {
  %v0 = load <1 x double>, <1 x double>* %p0
  %v1 = call <1 x double> @llvm.experimental.vector.compress.v1f64(<1 x double> zeroinitializer, <1 x i1> <i1 true>, <1 x double> %v0)
  store <1 x double> %v1, <1 x double>* %p1
  ret void
}
declare <1 x double> @llvm.experimental.vector.compress.v1f64(<1 x double>, <1 x i1>, <1 x double>)
@harness.data0 = internal global [1 x double] [double -1.0], align 8
@harness.data1 = internal global [1 x double] [double 0x5A5A5A5A5A5A5A5A], align 8
@harness.expected0 = internal global [1 x double] zeroinitializer, align 8
define i32 @main() noinline optnone {
  call void @part.0(<1 x double>* bitcast ([1 x double]* @harness.data0 to <1 x double>*), <1 x double>* bitcast ([1 x double]* @harness.data1 to <1 x double>*)) noinline
  %t0 = call i32 @harness.differs(i8* bitcast ([1 x double]* @harness.data1 to i8*), i8* bitcast ([1 x double]* @harness.expected0 to i8*), i64 8, i64 0, i8 0)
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
