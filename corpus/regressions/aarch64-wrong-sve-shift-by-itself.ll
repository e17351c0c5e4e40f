; RUN: opt -mtriple=aarch64-linux-gnu -mattr=+sve -passes=instcombine < %s | llc -mtriple=aarch64-linux-gnu -mattr=+sve
; QEMU_CPU: max,sve512=on
define void @part.0(<vscale x 16 x i8>* %p0, <vscale x 16 x i8>* %p1, <vscale x 16 x i8>* %p2) {
  %v0 = load <vscale x 16 x i8>, <vscale x 16 x i8>* %p0
  %v1 = trunc <vscale x 16 x i8> %v0 to <vscale x 16 x i1>
  %v2 = load <vscale x 16 x i8>, <vscale x 16 x i8>* %p1
  %v3 = call <vscale x 16 x i8> @llvm.aarch64.sve.asr.u.nxv16i8(<vscale x 16 x i1> %v1, <vscale x 16 x i8> %v2, <vscale x 16 x i8> %v2)
  store <vscale x 16 x i8> %v3, <vscale x 16 x i8>* %p2
  ret void
}
declare <vscale x 16 x i8> @llvm.aarch64.sve.asr.u.nxv16i8(<vscale x 16 x i1>, <vscale x 16 x i8>, <vscale x 16 x i8>)
@harness.data0 = internal global [64 x i8] c"\7F\01\7F\7F\07\18\C0\03\00\FE\80f\02\02\03\7F\02\84\EA\FD\02\02<\01\1Fx@\01\FE \04@\00\FF\CA\EF\FD\C1\03\B5\FF\CD\03\00\00\00\02\FF\07\01\00\81\03*\B3\01\81\01\01\01\03+\80\05", align 16
@harness.data1 = internal global [64 x i8] c"\7F\FD\00\00\01\A1\DA\08\05c\00\01J\FF\FE\10\00M\B2\01\07\00\FF\FE\81\05\02\07\07\FFw\03\0B\01\80\03\81\81\AD\00\FEo\81\04\09\7F\81\03\02\03\FC\04\03\FD\81\C8e\08\02\FF\7F\08\7F*", align 16
@harness.data2 = internal global [64 x i8] c"ZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZ", align 16
@harness.expected0 = internal global [64 x i8] c"\00\FF\00\00\00\00\00\00\00\00\00\00\00\00\FF\00\00\00\00\00\00\00\00\FF\FF\00\00\00\00\00\00\00\00\00\00\00\FF\FF\FF\00\FF\00\FF\00\00\00\00\00\00\00\00\00\00\00\FF\FF\00\00\00\FF\00\00\00\00", align 16
@harness.checked0 = internal global [64 x i8] c"\FF\FF\FF\FF\FF\00\00\FF\00\00\00\00\00\00\FF\FF\00\00\00\FF\00\00\00\FF\FF\00\00\FF\00\00\00\00\00\FF\00\FF\FF\FF\FF\FF\FF\FF\FF\00\00\00\00\FF\FF\FF\00\FF\FF\00\FF\FF\FF\FF\FF\FF\FF\FF\00\FF", align 1
define i32 @main() noinline optnone {
  call void @part.0(<vscale x 16 x i8>* bitcast ([64 x i8]* @harness.data0 to <vscale x 16 x i8>*), <vscale x 16 x i8>* bitcast ([64 x i8]* @harness.data1 to <vscale x 16 x i8>*), <vscale x 16 x i8>* bitcast ([64 x i8]* @harness.data2 to <vscale x 16 x i8>*)) noinline
  %t0 = call i32 @harness.differs.where(i8* bitcast ([64 x i8]* @harness.data2 to i8*), i8* bitcast ([64 x i8]* @harness.expected0 to i8*), i8* bitcast ([64 x i8]* @harness.checked0 to i8*), i64 64)
  ret i32 %t0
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
