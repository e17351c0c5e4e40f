; RUN: opt -mtriple=aarch64-linux-gnu -mattr=+dotprod -O2 < %s | llc -mtriple=aarch64-linux-gnu -mattr=+dotprod
define i32 @spend(i32 %a0, i8* %p0, i8* %p1, i32 %a1) {
entry:
  br label %block0
block0:
  %v0 = phi i32 [ %a0, %entry ], [ %v14, %block1 ]
  %v1 = phi i32 [ 0, %entry ], [ %v16, %block1 ]
  %v2 = icmp slt i32 %v1, %a1
  br i1 %v2, label %block1, label %block2
block1:
  %v3 = sext i32 %v1 to i64
  %v4 = getelementptr i8, i8* %p0, i64 %v3
  %v5 = load i8, i8* %v4
  %v6 = zext i8 %v5 to i32
  %v7 = sext i32 %v1 to i64
  %v8 = getelementptr i8, i8* %p1, i64 %v7
  %v9 = load i8, i8* %v8
  %v10 = zext i8 %v9 to i32
  %v11 = mul i32 %v6, %v10
  %v12 = call { i32, i1 } @llvm.usub.with.overflow.i32(i32 %v0, i32 %v11)
  %v13 = extractvalue { i32, i1 } %v12, 1
  %v14 = extractvalue { i32, i1 } %v12, 0
  %v15 = xor i1 %v13, true
  call void @llvm.assume(i1 %v15)
  %v16 = add i32 %v1, 1
  br label %block0
block2:
  ret i32 %v0
}
declare { i32, i1 } @llvm.usub.with.overflow.i32(i32, i32)
declare void @llvm.assume(i1)
@harness.data0 = internal global [1 x i32] [i32 549], align 4
@harness.data1 = internal global [141 x i8] c"\00\01\00\01\00\01\01\01\01\00\01\01\01\00\01\01\00\01\01\00\00\01\01\00\01\01\01\00\01\01\00\01\01\00\00\01\00\00\00\01\01\00\00\01\00\00\01\00\00\00\00\01\01\01\00\01\01\01\00\01\01\01\00\00\01\00\00\01\01\00\00\00\01\00\01\00\01\01\00\00\01\01\01\01\01\00\01\00\01\00\00\01\01\01\00\01\00\01\01\01\00\01\01\01\01\00\01\01\00\00\00\00\01\01\00\00\01\00\01\01\01\01\01\01\00\00\01\00\01\00\01\01\00\00\00\00\01\01\01\01\01", align 1
@harness.data2 = internal global [141 x i8] c"\00\01\00\01\00\00\00\00\01\00\01\00\00\00\00\00\01\01\01\01\00\00\01\01\00\00\01\01\00\01\00\00\01\00\00\00\00\00\01\00\01\00\00\01\01\01\01\01\00\00\00\01\01\01\01\01\01\00\01\00\00\00\00\01\01\01\01\01\00\00\00\00\01\01\00\01\00\00\00\01\00\01\00\01\01\00\01\01\00\00\01\00\01\00\00\00\00\01\00\01\00\01\01\01\01\00\00\01\01\01\00\00\01\00\01\00\01\00\01\01\00\00\01\00\01\00\00\01\01\01\01\01\00\01\00\01\00\01\01\01\01", align 1
@harness.data3 = internal global [1 x i32] [i32 141], align 4
@harness.result0 = internal global [1 x i32] [i32 1515870810], align 4
@harness.expected0 = internal global [1 x i32] [i32 504], align 4
define i32 @main() noinline optnone {
  %t0 = load volatile i32, i32* bitcast ([1 x i32]* @harness.data0 to i32*), align 4
  %t1 = load volatile i32, i32* bitcast ([1 x i32]* @harness.data3 to i32*), align 4
  %t2 = call i32 @spend(i32 %t0, i8* bitcast ([141 x i8]* @harness.data1 to i8*), i8* bitcast ([141 x i8]* @harness.data2 to i8*), i32 %t1) noinline
  store volatile i32 %t2, i32* bitcast ([1 x i32]* @harness.result0 to i32*), align 4
  %t3 = call i32 @harness.differs(i8* bitcast ([1 x i32]* @harness.result0 to i8*), i8* bitcast ([1 x i32]* @harness.expected0 to i8*), i64 4, i64 0, i8 0)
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
