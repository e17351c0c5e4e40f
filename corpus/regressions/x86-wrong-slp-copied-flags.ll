; RUN: opt -mtriple=x86_64-linux-gnu -O2 < %s | llc -mtriple=x86_64-linux-gnu
define void @project(float %a0, float* %p0, float %a1, float %a2, float %a3, float %a4, float %a5, float %a6) {
  %v0 = fdiv ninf arcp float %a0, %a4
  store float %v0, float* %p0
  %v1 = fdiv ninf arcp float %a3, %a6
  %v2 = getelementptr float, float* %p0, i32 1
  store float %v1, float* %v2
  %v3 = fdiv ninf arcp float %a1, %a2
  %v4 = getelementptr float, float* %p0, i32 2
  store float %v3, float* %v4
  %v5 = getelementptr float, float* %p0, i32 3
  store float %a5, float* %v5
  ret void
}
@harness.data0 = internal global [1 x float] [float -1.0], align 4
@harness.data1 = internal global [4 x float] [float 0x434B4B4B40000000, float 0x434B4B4B40000000, float 0x434B4B4B40000000, float 0x434B4B4B40000000], align 4
@harness.data2 = internal global [1 x float] [float 3.0], align 4
@harness.data3 = internal global [1 x float] [float 4.0], align 4
@harness.data4 = internal global [1 x float] [float 4.0], align 4
@harness.data5 = internal global [1 x float] [float -1.0], align 4
@harness.data6 = internal global [1 x float] [float -3.0], align 4
@harness.data7 = internal global [1 x float] zeroinitializer, align 4
@harness.expected0 = internal global [4 x float] [float 0.0, float 0.0, float 0.0, float -3.0], align 4
@harness.checked0 = internal global [16 x i8] [i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 -1, i8 -1, i8 -1, i8 -1], align 1
define i32 @main() noinline optnone {
  %t0 = load volatile float, float* bitcast ([1 x float]* @harness.data0 to float*), align 4
  %t1 = load volatile float, float* bitcast ([1 x float]* @harness.data2 to float*), align 4
  %t2 = load volatile float, float* bitcast ([1 x float]* @harness.data3 to float*), align 4
  %t3 = load volatile float, float* bitcast ([1 x float]* @harness.data4 to float*), align 4
  %t4 = load volatile float, float* bitcast ([1 x float]* @harness.data5 to float*), align 4
  %t5 = load volatile float, float* bitcast ([1 x float]* @harness.data6 to float*), align 4
  %t6 = load volatile float, float* bitcast ([1 x float]* @harness.data7 to float*), align 4
  call void @project(float %t0, float* bitcast ([4 x float]* @harness.data1 to float*), float %t1, float %t2, float %t3, float %t4, float %t5, float %t6) noinline
  %t7 = call i32 @harness.differs.where(i8* bitcast ([4 x float]* @harness.data1 to i8*), i8* bitcast ([4 x float]* @harness.expected0 to i8*), i8* bitcast ([16 x i8]* @harness.checked0 to i8*), i64 16)
  ret i32 %t7
}
define internal i32 @harness.differs.where(i8* %got, i8* %want, i8* %checked, i64 %bytes) noinline optnone {
entry:
  br label %byte
byte:
  %i = phi i64 [ 0, %entry ], [ %next, %same ]
  %mask.at = getelementptr i8, i8* %checked, i64 %i
  %mask = load volatile i8, i8* %mask.at
  %open = icmp eq i8 %mask, 0
  br i1 %open, label %same, label %compare
compare:
  %got.at = getelementptr i8, i8* %got, i64 %i
  %want.at = getelementptr i8, i8* %want, i64 %i
  %g = load volatile i8, i8* %got.at
  %w = load volatile i8, i8* %want.at
  %bits = and i8 %g, %mask
  %right = icmp eq i8 %bits, %w
  br i1 %right, label %same, label %wrong
same:
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %bytes
  br i1 %done, label %good, label %byte
good:
  ret i32 0
wrong:
  ret i32 1
}
