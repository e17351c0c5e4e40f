; RUN: llc -mtriple=aarch64-linux-gnu < %s
define void @t7(<8 x i16> %a0, i16* %p0) {
  %v0 = call i32 @llvm.aarch64.neon.sminv.i32.v8i16(<8 x i16> %a0)
  %v1 = bitcast i32 %v0 to float
  %v2 = fcmp olt float %v1, 127.0
  %v3 = sext i1 %v2 to i16
  store i16 %v3, i16* %p0
  ret void
}
declare i32 @llvm.aarch64.neon.sminv.i32.v8i16(<8 x i16>)
@harness.data0 = internal global [8 x i16] [i16 -32768, i16 5, i16 49, i16 16, i16 0, i16 6658, i16 -18505, i16 33], align 2
@harness.data1 = internal global [64 x i16] [i16 -24282, i16 -27854, i16 -664, i16 31183, i16 -11521, i16 31290, i16 788, i16 9017, i16 28988, i16 -21386, i16 -27158, i16 25894, i16 -14821, i16 -29170, i16 18226, i16 9801, i16 -32768, i16 5, i16 49, i16 16, i16 0, i16 6658, i16 -18505, i16 33, i16 21510, i16 12653, i16 27459, i16 12758, i16 -15593, i16 -10251, i16 11297, i16 -25401, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130], align 64
@harness.expected0 = internal global [64 x i16] [i16 -24282, i16 -27854, i16 -664, i16 31183, i16 -11521, i16 31290, i16 788, i16 9017, i16 0, i16 -21386, i16 -27158, i16 25894, i16 -14821, i16 -29170, i16 18226, i16 9801, i16 -32768, i16 5, i16 49, i16 16, i16 0, i16 6658, i16 -18505, i16 33, i16 21510, i16 12653, i16 27459, i16 12758, i16 -15593, i16 -10251, i16 11297, i16 -25401, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130], align 64
@harness.checked0 = internal global [128 x i8] c"\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\00\00\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF\FF", align 1
define i32 @main() noinline optnone {
  %t0 = load volatile <8 x i16>, <8 x i16>* bitcast ([8 x i16]* @harness.data0 to <8 x i16>*), align 2
  %t1 = getelementptr i8, i8* bitcast ([64 x i16]* @harness.data1 to i8*), i64 16
  %t2 = bitcast i8* %t1 to i16*
  call void @t7(<8 x i16> %t0, i16* %t2) noinline
  %t3 = call i32 @harness.differs.where(i8* bitcast ([64 x i16]* @harness.data1 to i8*), i8* bitcast ([64 x i16]* @harness.expected0 to i8*), i8* bitcast ([128 x i8]* @harness.checked0 to i8*), i64 128)
  ret i32 %t3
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
