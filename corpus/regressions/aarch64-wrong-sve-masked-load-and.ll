; RUN: llc -mtriple=aarch64-linux-gnu -mattr=+sve < %s
; QEMU_CPU: max,sve256=on
define void @tile(<vscale x 2 x i32>* %p0, <vscale x 2 x i32>* %p1, <vscale x 2 x i32>* %p2, <vscale x 2 x i32>* %p3, <vscale x 2 x i32>* %p4, <vscale x 2 x i8>* %p5) {
  %v0 = load <vscale x 2 x i8>, <vscale x 2 x i8>* %p5
  %v1 = trunc <vscale x 2 x i8> %v0 to <vscale x 2 x i1>
  %v2 = load <vscale x 2 x i32>, <vscale x 2 x i32>* %p1
  %v3 = load <vscale x 2 x i32>, <vscale x 2 x i32>* %p2
  %v4 = load <vscale x 2 x i32>, <vscale x 2 x i32>* %p0
  %v5 = call <vscale x 2 x i32> @llvm.sshl.sat.nxv2i32(<vscale x 2 x i32> %v2, <vscale x 2 x i32> %v3)
  %v6 = call <vscale x 2 x i32> @llvm.masked.load.nxv2i32.p0nxv2i32(<vscale x 2 x i32>* %p3, i32 1, <vscale x 2 x i1> %v1, <vscale x 2 x i32> %v5)
  %v7 = urem <vscale x 2 x i32> %v6, %v4
  store <vscale x 2 x i32> %v7, <vscale x 2 x i32>* %p4
  ret void
}
declare <vscale x 2 x i32> @llvm.sshl.sat.nxv2i32(<vscale x 2 x i32>, <vscale x 2 x i32>)
declare <vscale x 2 x i32> @llvm.masked.load.nxv2i32.p0nxv2i32(<vscale x 2 x i32>*, i32, <vscale x 2 x i1>, <vscale x 2 x i32>)
@harness.data0 = internal global [4 x i32] [i32 6, i32 7, i32 9, i32 6], align 8
@harness.data1 = internal global [4 x i32] [i32 -267985857, i32 191618101, i32 -95202068, i32 0], align 8
@harness.data2 = internal global [4 x i32] [i32 1, i32 -574415289, i32 6, i32 1017657294], align 8
@harness.data3 = internal global [4 x i32] [i32 1515870810, i32 1515870810, i32 1515870810, i32 -1], align 4
@harness.data4 = internal global [4 x i32] [i32 1515870810, i32 1515870810, i32 1515870810, i32 1515870810], align 8
@harness.data5 = internal global [4 x i8] [i8 8, i8 2, i8 8, i8 -1], align 2
@harness.expected0 = internal global [4 x i32] [i32 4, i32 0, i32 2, i32 3], align 8
@harness.checked0 = internal global [16 x i8] [i8 -1, i8 -1, i8 -1, i8 -1, i8 0, i8 0, i8 0, i8 0, i8 -1, i8 -1, i8 -1, i8 -1, i8 -1, i8 -1, i8 -1, i8 -1], align 1
define i32 @main() noinline optnone {
  call void @tile(<vscale x 2 x i32>* bitcast ([4 x i32]* @harness.data0 to <vscale x 2 x i32>*), <vscale x 2 x i32>* bitcast ([4 x i32]* @harness.data1 to <vscale x 2 x i32>*), <vscale x 2 x i32>* bitcast ([4 x i32]* @harness.data2 to <vscale x 2 x i32>*), <vscale x 2 x i32>* bitcast ([4 x i32]* @harness.data3 to <vscale x 2 x i32>*), <vscale x 2 x i32>* bitcast ([4 x i32]* @harness.data4 to <vscale x 2 x i32>*), <vscale x 2 x i8>* bitcast ([4 x i8]* @harness.data5 to <vscale x 2 x i8>*)) noinline
  %t0 = call i32 @harness.differs.where(i8* bitcast ([4 x i32]* @harness.data4 to i8*), i8* bitcast ([4 x i32]* @harness.expected0 to i8*), i8* bitcast ([16 x i8]* @harness.checked0 to i8*), i64 16)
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
