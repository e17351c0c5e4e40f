; RUN: llc -mtriple=x86_64-linux-gnu < %s
define void @tile(<1 x i32>* %p0, <2 x i8>* %p1) {
  %v0 = load volatile <1 x i32>, <1 x i32>* %p0
  %v1 = trunc nuw <1 x i32> %v0 to <1 x i8>
  %v2 = shufflevector <1 x i8> %v1, <1 x i8> zeroinitializer, <2 x i32> <i32 0, i32 1>
  store <2 x i8> %v2, <2 x i8>* %p1
  ret void
}
@harness.data0 = internal global [1 x i32] [i32 2147483647], align 4
@harness.data1 = internal global [2 x i8] [i8 90, i8 90], align 2
@harness.expected0 = internal global [2 x i8] zeroinitializer, align 2
@harness.checked0 = internal global [2 x i8] [i8 0, i8 -1], align 1
define i32 @main() noinline optnone {
  call void @tile(<1 x i32>* bitcast ([1 x i32]* @harness.data0 to <1 x i32>*), <2 x i8>* bitcast ([2 x i8]* @harness.data1 to <2 x i8>*)) noinline
  %t0 = call i32 @harness.differs.where(i8* bitcast ([2 x i8]* @harness.data1 to i8*), i8* bitcast ([2 x i8]* @harness.expected0 to i8*), i8* bitcast ([2 x i8]* @harness.checked0 to i8*), i64 2)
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
