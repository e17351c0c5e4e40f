; RUN: llc -mtriple=aarch64-linux-gnu -O0 < %s
define <32 x i16> @tile(<32 x i8> %a0, <32 x i8> %a1) {
  %v0 = call { <32 x i8>, <32 x i1> } @llvm.smul.with.overflow.v32i8(<32 x i8> %a0, <32 x i8> %a1)
  %v1 = extractvalue { <32 x i8>, <32 x i1> } %v0, 1
  %v2 = sext <32 x i1> %v1 to <32 x i16>
  ret <32 x i16> %v2
}
declare { <32 x i8>, <32 x i1> } @llvm.smul.with.overflow.v32i8(<32 x i8>, <32 x i8>)
@harness.data0 = internal global [32 x i8] [i8 -1, i8 -30, i8 16, i8 110, i8 -56, i8 -127, i8 -128, i8 -3, i8 0, i8 -127, i8 2, i8 0, i8 -108, i8 -83, i8 15, i8 -127, i8 1, i8 73, i8 -4, i8 0, i8 2, i8 -91, i8 1, i8 2, i8 2, i8 -1, i8 -5, i8 93, i8 -4, i8 5, i8 5, i8 2], align 1
@harness.data1 = internal global [32 x i8] [i8 1, i8 2, i8 3, i8 4, i8 5, i8 6, i8 7, i8 1, i8 2, i8 3, i8 4, i8 5, i8 6, i8 7, i8 1, i8 2, i8 3, i8 4, i8 5, i8 6, i8 7, i8 1, i8 2, i8 3, i8 4, i8 5, i8 6, i8 7, i8 1, i8 2, i8 3, i8 4], align 1
@harness.result0 = internal global [32 x i16] [i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130, i16 23130], align 2
@harness.expected0 = internal global [32 x i16] [i16 0, i16 0, i16 0, i16 -1, i16 -1, i16 -1, i16 -1, i16 0, i16 0, i16 -1, i16 0, i16 0, i16 -1, i16 -1, i16 0, i16 -1, i16 0, i16 -1, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 -1, i16 0, i16 0, i16 0, i16 0], align 2
define i32 @main() noinline optnone {
  %t0 = load volatile <32 x i8>, <32 x i8>* bitcast ([32 x i8]* @harness.data0 to <32 x i8>*), align 1
  %t1 = load volatile <32 x i8>, <32 x i8>* bitcast ([32 x i8]* @harness.data1 to <32 x i8>*), align 1
  %t2 = call <32 x i16> @tile(<32 x i8> %t0, <32 x i8> %t1) noinline
  store volatile <32 x i16> %t2, <32 x i16>* bitcast ([32 x i16]* @harness.result0 to <32 x i16>*), align 2
  %t3 = call i32 @harness.differs(i8* bitcast ([32 x i16]* @harness.result0 to i8*), i8* bitcast ([32 x i16]* @harness.expected0 to i8*), i64 64, i64 0, i8 0)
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
