; RUN: opt -mtriple=aarch64-linux-gnu -mattr=+sve -O3 < %s | llc -mtriple=aarch64-linux-gnu -mattr=+sve
; QEMU_CPU: max,sve256=on
define float @part.0(i64 %a0, i64 %a1, i64 %a2, i64 %a3) vscale_range(2,2) {
  %v0 = icmp ult i64 %a0, 4294967295
  %v1 = icmp ult i64 %a1, 4294967295
  %v2 = icmp ult i64 %a2, 4294967295
  %v3 = icmp ult i64 %a3, 11
  %v4 = sext i1 %v0 to i64
  %v5 = sext i1 %v1 to i64
  %v6 = sext i1 %v2 to i64
  %v7 = sext i1 %v3 to i64
  %v8 = uitofp i64 %v4 to float
  %v9 = uitofp i64 %v5 to float
  %v10 = uitofp i64 %v6 to float
  %v11 = uitofp i64 %v7 to float
  %v12 = call nnan float @llvm.maxnum.f32(float %v8, float %v9)
  %v13 = call nnan float @llvm.maxnum.f32(float %v12, float %v10)
  %v14 = call nnan float @llvm.maxnum.f32(float %v13, float %v11)
  ret float %v14
}
declare float @llvm.maxnum.f32(float, float)
@harness.data0 = internal global [1 x i64] [i64 1], align 8
@harness.data1 = internal global [1 x i64] [i64 3], align 8
@harness.data2 = internal global [1 x i64] [i64 5], align 8
@harness.data3 = internal global [1 x i64] zeroinitializer, align 8
@harness.result0 = internal global [1 x float] [float 0x434B4B4B40000000], align 4
@harness.expected0 = internal global [1 x float] [float 0x43F0000000000000], align 4
define i32 @main() noinline optnone vscale_range(2,2) {
  %t0 = load volatile i64, i64* bitcast ([1 x i64]* @harness.data0 to i64*), align 8
  %t1 = load volatile i64, i64* bitcast ([1 x i64]* @harness.data1 to i64*), align 8
  %t2 = load volatile i64, i64* bitcast ([1 x i64]* @harness.data2 to i64*), align 8
  %t3 = load volatile i64, i64* bitcast ([1 x i64]* @harness.data3 to i64*), align 8
  %t4 = call float @part.0(i64 %t0, i64 %t1, i64 %t2, i64 %t3) noinline
  store volatile float %t4, float* bitcast ([1 x float]* @harness.result0 to float*), align 4
  %t5 = call i32 @harness.differs(i8* bitcast ([1 x float]* @harness.result0 to i8*), i8* bitcast ([1 x float]* @harness.expected0 to i8*), i64 4, i64 0, i8 0)
  ret i32 %t5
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
