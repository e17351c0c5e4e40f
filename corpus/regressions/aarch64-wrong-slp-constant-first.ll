; RUN: opt -mtriple=aarch64-linux-gnu -passes=slp-vectorizer < %s | llc -mtriple=aarch64-linux-gnu
define void @part.0(i32* %p0, i32 %a0, i32 %a1, i32 %a2, i32 %a3, i32 %a4, i32 %a5, i32 %a6) {
entry:
  br i1 false, label %block0, label %block1
block0:
  %v0 = lshr i32 -65536, 1
  %v1 = call i32 @llvm.fshl.i32(i32 %a0, i32 %v0, i32 %v0)
  %v2 = trunc i32 %v1 to i16
  %v3 = call i32 @llvm.fshl.i32(i32 %a1, i32 0, i32 0)
  %v4 = trunc i32 %v3 to i16
  %v5 = call i32 @llvm.fshl.i32(i32 %a2, i32 0, i32 0)
  %v6 = trunc i32 %v5 to i16
  %v7 = call i32 @llvm.fshl.i32(i32 %a3, i32 0, i32 0)
  %v8 = trunc i32 %v7 to i16
  %v9 = sext i16 %v2 to i32
  %v10 = sext i16 %v4 to i32
  %v11 = sext i16 %v6 to i32
  %v12 = sext i16 %v8 to i32
  br label %block2
block1:
  %v13 = shl i32 %a0, 1
  %v14 = add i32 %a6, %v13
  %v15 = lshr i32 %v13, 16
  %v16 = shl i32 %v14, 16
  %v17 = xor i32 %v16, %v15
  %v18 = shl i32 %a3, 1
  %v19 = mul i32 2, %a3
  %v20 = add i32 %v19, %v18
  %v21 = lshr i32 %v18, 16
  %v22 = shl i32 %v20, 16
  %v23 = xor i32 %v22, %v21
  br label %block2
block2:
  %v24 = phi i32 [ %v12, %block0 ], [ %v23, %block1 ]
  %v25 = phi i32 [ %v11, %block0 ], [ %a5, %block1 ]
  %v26 = phi i32 [ %v10, %block0 ], [ %a4, %block1 ]
  %v27 = phi i32 [ %v9, %block0 ], [ %v17, %block1 ]
  store i32 %v27, i32* %p0
  %v28 = getelementptr i32, i32* %p0, i32 1
  store i32 %v26, i32* %v28
  %v29 = getelementptr i32, i32* %p0, i32 2
  store i32 %v25, i32* %v29
  %v30 = getelementptr i32, i32* %p0, i32 3
  store i32 %v24, i32* %v30
  ret void
}
declare i32 @llvm.fshl.i32(i32, i32, i32)
@harness.data0 = internal global [4 x i32] [i32 1515870810, i32 1515870810, i32 1515870810, i32 1515870810], align 4
@harness.data1 = internal global [1 x i32] [i32 3], align 4
@harness.data2 = internal global [1 x i32] [i32 5], align 4
@harness.data3 = internal global [1 x i32] zeroinitializer, align 4
@harness.data4 = internal global [1 x i32] [i32 6], align 4
@harness.data5 = internal global [1 x i32] [i32 2], align 4
@harness.data6 = internal global [1 x i32] [i32 7], align 4
@harness.data7 = internal global [1 x i32] [i32 3], align 4
@harness.expected0 = internal global [4 x i32] [i32 589824, i32 2, i32 7, i32 1572864], align 4
define i32 @main() noinline optnone {
  %t0 = load volatile i32, i32* bitcast ([1 x i32]* @harness.data1 to i32*), align 4
  %t1 = load volatile i32, i32* bitcast ([1 x i32]* @harness.data2 to i32*), align 4
  %t2 = load volatile i32, i32* bitcast ([1 x i32]* @harness.data3 to i32*), align 4
  %t3 = load volatile i32, i32* bitcast ([1 x i32]* @harness.data4 to i32*), align 4
  %t4 = load volatile i32, i32* bitcast ([1 x i32]* @harness.data5 to i32*), align 4
  %t5 = load volatile i32, i32* bitcast ([1 x i32]* @harness.data6 to i32*), align 4
  %t6 = load volatile i32, i32* bitcast ([1 x i32]* @harness.data7 to i32*), align 4
  call void @part.0(i32* bitcast ([4 x i32]* @harness.data0 to i32*), i32 %t0, i32 %t1, i32 %t2, i32 %t3, i32 %t4, i32 %t5, i32 %t6) noinline
  %t7 = call i32 @harness.differs(i8* bitcast ([4 x i32]* @harness.data0 to i8*), i8* bitcast ([4 x i32]* @harness.expected0 to i8*), i64 16, i64 0, i8 0)
  ret i32 %t7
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
