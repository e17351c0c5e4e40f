; RUN: opt -mtriple=aarch64-linux-gnu -passes=loop-vectorize < %s | llc -mtriple=aarch64-linux-gnu
source_filename = "<stdin>"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"
@harness.data0 = internal global [1 x float] zeroinitializer, align 4
@harness.data1 = internal global [48 x float] [float 3.0, float 2.0, float 4.0, float 2.0, float 2.0, float -2.0, float 0.0, float -3.0, float 0.0, float 3.0, float 2.0, float -3.0, float 4.0, float -1.0, float 4.0, float 1.0, float 1.0, float 0.0, float 1.0, float 2.0, float -3.0, float 0.0, float -3.0, float 3.0, float 1.0, float 2.0, float 0x36B8000000000000, float 0x36B8000000000000, float 0x36F4000000000000, float 0x36F4000000000000, float 0x36F4000000000000, float 0x36F4000000000000, float 0x36A0000000000000, float 0x36A0000000000000, float -3.0, float -3.0, float 3.0, float 4.0, float 0.0, float 4.0, float 0.0, float 1.0, float -1.0, float -1.0, float 1.0, float 2.0, float -2.0, float 1.0], align 64
@harness.data2 = internal global [1 x float] [float 3.0], align 4
@harness.expected0 = internal global [48 x float] [float 3.0, float 2.0, float 4.0, float 2.0, float 2.0, float -2.0, float 0.0, float -3.0, float 0.0, float 3.0, float 2.0, float -3.0, float 4.0, float -1.0, float 4.0, float 1.0, float 1.0, float 0.0, float 1.0, float 2.0, float -3.0, float 0.0, float -3.0, float 3.0, float 3.0, float 2.0, float 0x36B8000000000000, float 0x36B8000000000000, float 0x36F4000000000000, float 0x36F4000000000000, float 0x36F4000000000000, float 0x36F4000000000000, float 0x36A0000000000000, float 0x36A0000000000000, float -3.0, float -3.0, float 3.0, float 4.0, float 0.0, float 4.0, float 0.0, float 1.0, float -1.0, float -1.0, float 1.0, float 2.0, float -2.0, float 1.0], align 64
define void @t8.loop(float %a0, ptr %p0, float %a1) local_unnamed_addr nofree noinline norecurse nosync nounwind optsize memory(argmem: readwrite) {
entry:
  br i1 false, label %block3, label %block0
block0:
  br label %block1
block1:
  %v0 = phi float [ %a0, %block0 ], [ %v2, %block1 ]
  %v1 = phi i64 [ 0, %block0 ], [ %v3, %block1 ]
  %v2 = tail call float @llvm.maxnum.f32(float %v0, float %a1)
  %v3 = add nuw nsw i64 %v1, 1
  %v4 = icmp eq i64 %v3, 3
  br i1 %v4, label %block2, label %block1, !llvm.loop !0
block2:
  br label %block3
block3:
  %v5 = phi float [ 0.0, %entry ], [ %v2, %block2 ]
  store float %v5, ptr %p0, align 4
  ret void
}
declare float @llvm.maxnum.f32(float, float) mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
define i32 @main() noinline optnone {
  %t0 = load volatile float, float* bitcast ([1 x float]* @harness.data0 to float*), align 4
  %t1 = getelementptr i8, i8* bitcast ([48 x float]* @harness.data1 to i8*), i64 96
  %t2 = load volatile float, float* bitcast ([1 x float]* @harness.data2 to float*), align 4
  call void @t8.loop(float %t0, i8* %t1, float %t2) noinline
  %t3 = call i32 @harness.differs(i8* bitcast ([48 x float]* @harness.data1 to i8*), i8* bitcast ([48 x float]* @harness.expected0 to i8*), i64 192, i64 0, i8 0)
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
!0 = distinct !{!0, !1, !2, !3}
!1 = !{!"llvm.loop.vectorize.width", i32 8}
!2 = !{!"llvm.loop.interleave.count", i32 1}
!3 = !{!"llvm.loop.vectorize.enable", i1 true}
