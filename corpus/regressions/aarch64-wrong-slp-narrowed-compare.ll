; RUN: opt -mtriple=aarch64-linux-gnu -passes=slp-vectorizer < %s | llc -mtriple=aarch64-linux-gnu
define void @part.0(i8* %p0, i16 %a0, i16 %a1, i16 %a2, i16 %a3) {
  %v0 = call i16 @llvm.smin.i16(i16 %a0, i16 253)
  %v1 = trunc i16 %v0 to i8
  %v2 = call i16 @llvm.smin.i16(i16 %a1, i16 253)
  %v3 = trunc i16 %v2 to i8
  %v4 = call i16 @llvm.smin.i16(i16 %a2, i16 255)
  %v5 = trunc i16 %v4 to i8
  %v6 = call i16 @llvm.smin.i16(i16 %a3, i16 253)
  %v7 = trunc i16 %v6 to i8
  %v8 = sext i8 %v3 to i64
  %v9 = sext i8 %v3 to i64
  %v10 = sext i8 %v7 to i64
  %v11 = sext i8 %v7 to i64
  %v12 = zext i8 %v7 to i64
  %v13 = icmp ugt i64 %v12, %v8
  %v14 = select i1 %v13, i64 %v12, i64 %v8
  %v15 = zext i8 %v5 to i64
  %v16 = icmp ugt i64 %v15, %v9
  %v17 = select i1 %v16, i64 %v15, i64 %v9
  %v18 = zext i8 %v3 to i64
  %v19 = icmp ugt i64 %v18, %v10
  %v20 = select i1 %v19, i64 %v18, i64 %v10
  %v21 = zext i8 %v1 to i64
  %v22 = icmp ugt i64 %v21, %v11
  %v23 = select i1 %v22, i64 %v21, i64 %v11
  %v24 = trunc i64 %v14 to i8
  %v25 = trunc i64 %v17 to i8
  %v26 = trunc i64 %v20 to i8
  %v27 = trunc i64 %v23 to i8
  store i8 %v24, i8* %p0
  %v28 = getelementptr i8, i8* %p0, i64 1
  store i8 %v25, i8* %v28
  %v29 = getelementptr i8, i8* %p0, i64 2
  store i8 %v26, i8* %v29
  %v30 = getelementptr i8, i8* %p0, i64 3
  store i8 %v27, i8* %v30
  ret void
}
declare i16 @llvm.smin.i16(i16, i16)
@harness.data0 = internal global [4 x i8] [i8 90, i8 90, i8 90, i8 90], align 1
@harness.data1 = internal global [1 x i16] [i16 32767], align 2
@harness.data2 = internal global [1 x i16] [i16 -2], align 2
@harness.data3 = internal global [1 x i16] [i16 1], align 2
@harness.data4 = internal global [1 x i16] [i16 -3088], align 2
@harness.expected0 = internal global [4 x i8] [i8 -2, i8 -2, i8 -16, i8 -16], align 1
define i32 @main() noinline optnone {
  %t0 = load volatile i16, i16* bitcast ([1 x i16]* @harness.data1 to i16*), align 2
  %t1 = load volatile i16, i16* bitcast ([1 x i16]* @harness.data2 to i16*), align 2
  %t2 = load volatile i16, i16* bitcast ([1 x i16]* @harness.data3 to i16*), align 2
  %t3 = load volatile i16, i16* bitcast ([1 x i16]* @harness.data4 to i16*), align 2
  call void @part.0(i8* bitcast ([4 x i8]* @harness.data0 to i8*), i16 %t0, i16 %t1, i16 %t2, i16 %t3) noinline
  %t4 = call i32 @harness.differs(i8* bitcast ([4 x i8]* @harness.data0 to i8*), i8* bitcast ([4 x i8]* @harness.expected0 to i8*), i64 4, i64 0, i8 0)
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
