; RUN: llc -mtriple=x86_64-linux-gnu < %s
define <4 x i16> @scale(<4 x i16> %a0, <4 x i16> %a1) {
  %v0 = sext <4 x i16> %a0 to <4 x i64>
  %v1 = sext <4 x i16> %a1 to <4 x i64>
  %v2 = mul <4 x i64> %v0, %v1
  %v3 = ashr <4 x i64> %v2, <i64 19, i64 19, i64 19, i64 19>
  %v4 = trunc <4 x i64> %v3 to <4 x i16>
  ret <4 x i16> %v4
}
@harness.data0 = internal global [4 x i16] [i16 -1829, i16 -95, i16 0, i16 -501], align 2
@harness.data1 = internal global [4 x i16] [i16 -8, i16 47, i16 -501, i16 -54], align 2
@harness.result0 = internal global [4 x i16] [i16 23130, i16 23130, i16 23130, i16 23130], align 2
@harness.expected0 = internal global [4 x i16] [i16 0, i16 -1, i16 0, i16 0], align 2
define i32 @main() noinline optnone {
  %t0 = load volatile <4 x i16>, <4 x i16>* bitcast ([4 x i16]* @harness.data0 to <4 x i16>*), align 2
  %t1 = load volatile <4 x i16>, <4 x i16>* bitcast ([4 x i16]* @harness.data1 to <4 x i16>*), align 2
  %t2 = call <4 x i16> @scale(<4 x i16> %t0, <4 x i16> %t1) noinline
  store volatile <4 x i16> %t2, <4 x i16>* bitcast ([4 x i16]* @harness.result0 to <4 x i16>*), align 2
  %t3 = call i32 @harness.differs(i8* bitcast ([4 x i16]* @harness.result0 to i8*), i8* bitcast ([4 x i16]* @harness.expected0 to i8*), i64 8, i64 0, i8 0)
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
