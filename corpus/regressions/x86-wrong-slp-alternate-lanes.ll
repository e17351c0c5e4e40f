; RUN: opt -mtriple=x86_64-linux-gnu -passes=slp-vectorizer < %s | llc -mtriple=x86_64-linux-gnu
define void @part.0(i16* %p0, i16 %a0, i16 %a1, i16 %a2, i16 %a3, i16 %a4, i16 %a5, i16 %a6, i16 %a7, i16 %a8, i16 %a9, i16 %a10, i16 %a11, i16 %a12) {
  %v0 = sub i16 %a0, 3
  %v1 = select i1 false, i16 %a1, i16 %v0
  %v2 = sub i16 %a8, -1
  %v3 = select i1 false, i16 %a8, i16 %v2
  %v4 = sub i16 %a2, 0
  %v5 = select i1 false, i16 %a3, i16 %v4
  %v6 = sub i16 %a9, 2
  %v7 = select i1 false, i16 %a9, i16 %v6
  %v8 = sub i16 %a4, 1
  %v9 = select i1 false, i16 %a5, i16 %v8
  %v10 = sub i16 %a10, 3
  %v11 = select i1 false, i16 %a10, i16 %v10
  %v12 = add i16 %a6, 1
  %v13 = select i1 false, i16 %a7, i16 %v12
  %v14 = and i16 %a11, 1
  %v15 = select i1 false, i16 %a12, i16 %v14
  %v16 = getelementptr i16, i16* %p0, i32 7
  store i16 %v1, i16* %v16
  %v17 = getelementptr i16, i16* %p0, i32 6
  store i16 %v3, i16* %v17
  %v18 = getelementptr i16, i16* %p0, i32 5
  store i16 %v5, i16* %v18
  %v19 = getelementptr i16, i16* %p0, i32 4
  store i16 %v7, i16* %v19
  %v20 = getelementptr i16, i16* %p0, i32 3
  store i16 %v9, i16* %v20
  %v21 = getelementptr i16, i16* %p0, i32 2
  store i16 %v11, i16* %v21
  %v22 = getelementptr i16, i16* %p0, i32 1
  store i16 %v13, i16* %v22
  store i16 %v15, i16* %p0
  ret void
}
@harness.data0 = internal global [8 x i16] [i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130], align 2
@harness.data1 = internal global [1 x i16] [i16 -335], align 2
@harness.data2 = internal global [1 x i16] [i16 -61], align 2
@harness.data3 = internal global [1 x i16] [i16 5], align 2
@harness.data4 = internal global [1 x i16] [i16 -32768], align 2
@harness.data5 = internal global [1 x i16] [i16 1], align 2
@harness.data6 = internal global [1 x i16] [i16 2], align 2
@harness.data7 = internal global [1 x i16] [i16 6], align 2
@harness.data8 = internal global [1 x i16] [i16 -32767], align 2
@harness.data9 = internal global [1 x i16] [i16 65], align 2
@harness.data10 = internal global [1 x i16] [i16 23557], align 2
@harness.data11 = internal global [1 x i16] [i16 -1], align 2
@harness.data12 = internal global [1 x i16] [i16 1], align 2
@harness.data13 = internal global [1 x i16] [i16 2], align 2
@harness.expected0 = internal global [8 x i16] [i16 1, i16 7, i16 -4, i16 0, i16 23555, i16 5, i16 66, i16 -338], align 2
define i32 @main() noinline optnone {
  %t0 = load volatile i16, i16* bitcast ([1 x i16]* @harness.data1 to i16*), align 2
  %t1 = load volatile i16, i16* bitcast ([1 x i16]* @harness.data2 to i16*), align 2
  %t2 = load volatile i16, i16* bitcast ([1 x i16]* @harness.data3 to i16*), align 2
  %t3 = load volatile i16, i16* bitcast ([1 x i16]* @harness.data4 to i16*), align 2
  %t4 = load volatile i16, i16* bitcast ([1 x i16]* @harness.data5 to i16*), align 2
  %t5 = load volatile i16, i16* bitcast ([1 x i16]* @harness.data6 to i16*), align 2
  %t6 = load volatile i16, i16* bitcast ([1 x i16]* @harness.data7 to i16*), align 2
  %t7 = load volatile i16, i16* bitcast ([1 x i16]* @harness.data8 to i16*), align 2
  %t8 = load volatile i16, i16* bitcast ([1 x i16]* @harness.data9 to i16*), align 2
  %t9 = load volatile i16, i16* bitcast ([1 x i16]* @harness.data10 to i16*), align 2
  %t10 = load volatile i16, i16* bitcast ([1 x i16]* @harness.data11 to i16*), align 2
  %t11 = load volatile i16, i16* bitcast ([1 x i16]* @harness.data12 to i16*), align 2
  %t12 = load volatile i16, i16* bitcast ([1 x i16]* @harness.data13 to i16*), align 2
  call void @part.0(i16* bitcast ([8 x i16]* @harness.data0 to i16*), i16 %t0, i16 %t1, i16 %t2, i16 %t3, i16 %t4, i16 %t5, i16 %t6, i16 %t7, i16 %t8, i16 %t9, i16 %t10, i16 %t11, i16 %t12) noinline
  %t13 = call i32 @harness.differs(i8* bitcast ([8 x i16]* @harness.data0 to i8*), i8* bitcast ([8 x i16]* @harness.expected0 to i8*), i64 16, i64 0, i8 0)
  ret i32 %t13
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
