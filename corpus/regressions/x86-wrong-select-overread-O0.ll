; RUN: llc -mtriple=x86_64-linux-gnu -mattr=+avx -O0 < %s
define float @part.0(float* %p0, float %a0) {
  %v0 = load float, float* %p0
  %v1 = fcmp oge float %a0, %a0
  %v2 = select i1 %v1, float %v0, float %a0
  ret float %v2
}
@harness.data0 = internal global [1 x float] [float 258.5], align 4
@harness.data1 = internal global [1 x float] [float 258.5], align 4
@harness.result0 = internal global [1 x float] [float 0x434B4B4B40000000], align 4
@harness.expected0 = internal global [1 x float] [float 258.5], align 4
define i32 @main() noinline optnone {
  %t0 = call i8* @harness.guard(i8* bitcast ([1 x float]* @harness.data0 to i8*), i64 4)
  %t1 = bitcast i8* %t0 to float*
  %t2 = load volatile float, float* bitcast ([1 x float]* @harness.data1 to float*), align 4
  %t3 = call float @part.0(float* %t1, float %t2) noinline
  store volatile float %t3, float* bitcast ([1 x float]* @harness.result0 to float*), align 4
  %t4 = call i32 @harness.differs(i8* bitcast ([1 x float]* @harness.result0 to i8*), i8* bitcast ([1 x float]* @harness.expected0 to i8*), i64 4, i64 0, i8 0)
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
declare i8* @mmap(i8*, i64, i32, i32, i32, i64)
declare i32 @mprotect(i8*, i64, i32)
define internal i8* @harness.guard(i8* %from, i64 %bytes) noinline optnone {
entry:
  %padded = add i64 %bytes, 65535
  %usable = and i64 %padded, -65536
  %length = add i64 %usable, 65536
  %map = call i8* @mmap(i8* null, i64 %length, i32 3, i32 34, i32 -1, i64 0)
  %guard = getelementptr i8, i8* %map, i64 %usable
  %status = call i32 @mprotect(i8* %guard, i64 65536, i32 0)
  %skip = sub i64 %usable, %bytes
  %to = getelementptr i8, i8* %map, i64 %skip
  br label %test
test:
  %i = phi i64 [ 0, %entry ], [ %next, %copy ]
  %done = icmp eq i64 %i, %bytes
  br i1 %done, label %exit, label %copy
copy:
  %from.at = getelementptr i8, i8* %from, i64 %i
  %to.at = getelementptr i8, i8* %to, i64 %i
  %byte = load volatile i8, i8* %from.at
  store volatile i8 %byte, i8* %to.at
  %next = add i64 %i, 1
  br label %test
exit:
  ret i8* %to
}
