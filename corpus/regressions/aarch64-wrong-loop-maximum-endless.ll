; RUN: opt -mtriple=aarch64-linux-gnu -O2 < %s | llc -mtriple=aarch64-linux-gnu
define float @largest(float* %p0, float %a0) {
entry:
  br label %block0
block0:
  %v0 = phi float [ %a0, %entry ], [ %v6, %block1 ]
  %v1 = phi i32 [ 0, %entry ], [ %v7, %block1 ]
  %v2 = icmp slt i32 %v1, 7
  br i1 %v2, label %block1, label %block2
block1:
  %v3 = sext i32 %v1 to i64
  %v4 = getelementptr float, float* %p0, i64 %v3
  %v5 = load float, float* %v4
  %v6 = call float @llvm.maxnum.f32(float %v0, float %v5)
  %v7 = add i32 %v1, 1
  br label %block0, !llvm.loop !6
block2:
  ret float %v0
}
declare float @llvm.maxnum.f32(float, float)
!6 = distinct !{!6, !7, !8, !9, !10, !11, !12, !13}
!7 = !{!"llvm.loop.mustprogress"}
!8 = !{!"llvm.loop.unroll.disable"}
!9 = !{!"llvm.loop.vectorize.predicate.enable", i1 true}
!10 = !{!"llvm.loop.vectorize.width", i32 8}
!11 = !{!"llvm.loop.vectorize.scalable.enable", i1 false}
!12 = !{!"llvm.loop.interleave.count", i32 1}
!13 = !{!"llvm.loop.vectorize.enable", i1 true}
@harness.data0 = internal global [7 x float] [float -1.0, float 4.0, float 3.0, float -3.0, float 1.0, float 2.0, float -3.0], align 4
@harness.data1 = internal global [1 x float] [float 3.0], align 4
@harness.result0 = internal global [1 x float] [float 0x434B4B4B40000000], align 4
@harness.expected0 = internal global [1 x float] [float 4.0], align 4
define i32 @main() noinline optnone {
  %t0 = load volatile float, float* bitcast ([1 x float]* @harness.data1 to float*), align 4
  %t1 = call float @largest(float* bitcast ([7 x float]* @harness.data0 to float*), float %t0) noinline
  store volatile float %t1, float* bitcast ([1 x float]* @harness.result0 to float*), align 4
  %t2 = call i32 @harness.differs(i8* bitcast ([1 x float]* @harness.result0 to i8*), i8* bitcast ([1 x float]* @harness.expected0 to i8*), i64 4, i64 0, i8 0)
  ret i32 %t2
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
