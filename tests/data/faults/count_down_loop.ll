; RUN: opt -mtriple=aarch64-linux-gnu -mattr=+dotprod -O3 < %s | llc -mtriple=aarch64-linux-gnu -mattr=+dotprod
define i8 @part.0(i32 %a0, i16* %p0, i16 %a1) {
entry:
  br label %block0
block0:
  %v0 = phi i8 [ 17, %entry ], [ %v6, %block0 ]
  %v1 = phi i32 [ 0, %entry ], [ %v7, %block0 ]
  %v2 = getelementptr i16, i16* %p0, i32 %v1
  %v3 = load i16, i16* %v2
  %v4 = icmp sgt i16 %a1, %v3
  %v5 = zext i1 %v4 to i8
  %v6 = sub i8 %v0, %v5
  %v7 = add i32 %v1, 1
  %v8 = icmp ne i32 %v7, %a0
  br i1 %v8, label %block0, label %block1
block1:
  ret i8 %v6
}
@harness.data0 = internal global [1 x i32] [i32 1021], align 4
@harness.data1 = internal global [2042 x i8] c"\01\08\00\00\F7\FF\06\00\FF\7F\01\80\07\00\01\00\7F\00\7F\00\E3\FF\10\00'\00\00\10\FB\1C\04\00\F8\FF\01\00\00\00\F1\FF\01\00\01\00\DB^\00\00\02\00\02\00\03\00\FF\FF\00 \01\00\01\00\15\00\CE\88\01\00\FF\0F\0F\5C\01\00\01\C0\0F\00?\00\00\80\91\D4\00\00\89\81\00\00\00\00@\00\0F\00p\03\12\00\DF\FF\07\00\18\DE\01\00\01\00\A7X\02\00\01\00\01\00\D6\11\FF\7F\03\00\10\00\02\00\11\00\05\00\01\80\D5\FF>\000\00\FE\FF\03\00\07\00\10\00\11\00\07\00\00\00\01\80\01\80Z`\04\00@\00\EB\FF\FF\FF\03\00\00\80\01\00\01\00\FF\FF\FF\FF\10\00\00\00\E1\FF\86\F1\05\00F\D3\FF\07\C7\FF\01\C0\00\00\02\00\00\00\10\00\00\00\01\00W\BD:\00\02\00\01\00\FF\7F\EC\FFH\C9\01\00\C6\047\00\02\00\9B\E9\EF\FF\06\00\11\00\00\00\01\08\01\00\00\80\00\00\05\00\BF\FF\08\00g\7F\06\00\FE\EA\00\00\FE\FF\E2\FF\02\00\10\00\FF\FF\AC5\5C3\FF\7F \00\00\00dVG`\C5\FF\E2\FF\06\00\12\00\09\00\00\80\06\00\03\00\03\00\00\00\09\00\01\00~\99\CA\FF\D3n\FF\00\01\C0\00\00\06\00\05\00\00\00\FF\7F\FA\99\01\00\00\00\00\00\00\00\07\00\C5\FF>\00\11\00\00\009\00\05\00\CD\FF\F8\FF\01\00\FF\FF\01\F6\07\00\11\00\11\00\E3\FF \A4\FE\FF\03\00\10\00\02\00\05\00\FF\07\01\00?\00w\E1\00\00\FF\FF\00\00\01\00\04\00\02\00\08\87\04\00\FF\7F\7F\FF\E5\FF\00\01\DB\FF\FF\FF\02\00\00\00\12\00\00\00\E1\FFz\E1\EBz\01\02\FF\FF\FE\FF\00\00\11\00\11\00\01\80\00\00\02\00\05\00\05\001\00\FF\FF\06\9D\00\00\03\00lP\07\00\C4\FF\04\00\10\00\00\00\01\00\FF\7F\07\00\94\02\05\00\00\10A\00\04\00@\00\00\80\01\00\04\00\07\00\FF\FF\01\00\00\00\BD\89\10\00\D4\FF\BAe\07\002]\07\00\01\00)T\00\80\FF\7F\FF\BF\00\80\B7\C7\8F3\12\00\FE\CD\05\00\00\00\00\00\07\00\01\02\01\00 \00\CF\FF\01\80\10\00\FF\7F\07\00\12\00\98b\E19\00\FE\00\00\12\00\F6\16\00\80\04\00\00\80!\00\00\00\8A#/`\FF\FF\00\00\12\00\07\00!\00\01\00\FF\FF\FF\FF\00\00\01\00 \00\C2\FF]\16-0\03\00\F7\FF\04\008\00\11\00\11\00!\00\FE\FF\BCf\DF\EF\22\00\03\00\CC\FF\11\00\EF=\00\808\5C\FE\FF%\EC\FF\7F\04\00%\00+\00\FF\FF\05\00\01\00\01\00\9FP\1C \00\00\01\00\06\00\BD#\F3\FF\02\00\01\00\00\00\12\00\02\00\02\00\FF\FF\07\00\1E\22+\00\FE\FF\FF\7F\FF\7F\F2}\00\00\D6\FF\01\08\05\00$\00\F2\F6 \00\03\00\01\00\FF\7F\07\00\22\00\FF\7F\00\80\00\80\09\00\E4\FF\01\E0\FD\FF\05\00\00\01\01\00\81\FF\02\00\01\00\E4\FF\00\00\0A\00}1\C5\FF7\00\DD\FF\08\00\06;\00\80\AD~\FE\FF|a\01\00\02\00\06\00\07\00\01\00\12\00\00\80\AE\B5\B0\F3\05\00\AC\B3\12\00\01\00\C4\FF{E\FC\FF\02\00\11\00\00\00\FF\FF\05\00\01\80\12\00\FF\7F\0E\00\DC\D4\AA!\DA\FF\FE\FF\11\00\00\00\00\02\07\00;\80\FF\7F\10\00\E3\FF\ADH\00\00\01\00\02\00\F8\FF\06\00\FF\7F\06\00\10\008\00\01\00\EF\FF\80_\02\00\01\00\03\00N1\FD\FF\7F\FF9\00JQ\FB\FF\00\FE\0F\00B\9B\02\00\00\00\B7Z\FE\FF-\00\03\00\01\80\05\00<\1C\A9\E1\BB\90\00\00\00\E0\FF\FF\C1\FF\0F\00\1C\00\FA\FF3\00\00\00\01\10\05\00\05\00\11\00\FF\FF]\E2\D5\FF\02\00\01\00\96a\01\80\02\00\B9-\10\00_\8B0\00\02\00\E3\FF\01\006\00\E3\FF\01@\C2n\00\80\D3\FF\01\00\02\00\02\00\FF\FF\12\00\07\00\00\00X\A3\00\00\00\00\09\00\15\00\06\00\01\10\02\00\9Fc\01\00\04\CF\06\00\8C\81\00\E0\00\00\FF\FF\00\00\02\00\ED\FF?\00\01\00\00 \01\00\00\00\00\00\00\00\E0\E5q.\1F\00\FF\FF\FF\FD\00\00\00\00\03\00\00\00\FF\7F\01\00\FE\FF\FF\07\11\00\01\00 \00\FF\FF\07\00\11\00\04\00\05\00\00\00\01\00\FF\7F\12\00\CD\FF\00\C8\FF\7F\00\80\00\00\FE\FF\04\00\ED\FF\02\00\D1\FF\C2\FF\04\00\12\00\00\00\C6\FF\03\00\11\00@\00\10\00\C1\FF\00\00\01\00\DD\FF\00\00\03\00\01\00\00\00\FF\7F\FF\FE!\04\03\00\FF\7F\14\00\02\00\03\00\C7\FF\01\80\01\80\00\80\11\00\0F\00\03\00\05\00\10\00\12\00\12\00;\00\18\00\01\80\00\00@s\1C\00#\00\03\00+\00\E7\D3\01\00#\00\07\00\07\00\7F?\01\80\01\00\01\80\02\00\03\00=\B4\01\00\FF\FFA\00\FF\FF\CEh\1F\00\00\00\06\00\01\00\FB\FF\C5\C8:\03\C6\FF\FF\7F\01\80\01\FE\CAa\10\00\00\00\94g\12\00'\E2\02\00\FE\FF\00\80\D4\FF\00\00\E1\FF\FF\FF\01\00\00\00\00\F8\01\00\00\00\01\80}\DF\04\00\9D\F3\B9p\07\00\02\00\CE\FF\CA\FF\11\00\03\00\11T\00\00\03\00\F8\FF\FE\FF\04\00\05\00\FF\FF\02\00\00\80\C5\FF\EF\FF\FD\FF\FF\FF\02\00\FD\FF\03\00\00\00\A0m\FF\00\00\00\05\00\E7\D0\02\00Hc\DDp\05\00\05\00\BC\AC\E8\FF\11\00\FF\03\FF\FF\00\80\FF\7FKF'\00\12\00\FF?\00\FE\11\00\FF\FF\CB\FF\19\00\10\00\FF\7F\01\00\05\00\E4\12\12\00\00\00\03\00\0C\0C\00\00\E2\22\E0\FF\00\00\C4d\FF\7F\01\08\98\9A\03\00\C3\FF'\00\01\00\FE\FF\01\80\04\00\00\00\01\80\01\00\01\00\01\80\02\00>\000\00\11\00\01 \00\E0\08\00\D1\FF\01\02\05\00\FF\7F\07\00\FF\FF\01\00\10\00\01@\05\00S\DE\07\00\02\00\11\00\FE\FF\DF\FFp.\01\00\10\00\A8\1F\00\00\FF\7F\FF\FF\FE\FF\E3\FF\EC\FF\02\00\00\00+\00\01\80\FB\FFW\A3\BD?\C2\FF\EC\FFS\BC\07\00\01\00\05\00\00\04\F5l\FF\FF\80\00\05\00=t\06\00\EE\FF\FF\FF\04\00\10\00\01\80M\84\01\00\FF\FF\FF\7F\B4\92\00\80\FE\FF\C6\97\01\80\EB\FF\06\00\01\00Y\BB\12\00\06\00\FE\FF\C4\FF\E4\FF\FE\FF\00\00S\C5\15\B5\02\00\D6_\03\00\01\80\01\00\01\00\00\016\AC\FF\DF\00\00\03\004\B90\00\CF\FF\12\00\FF\FF-\00\C7\F9\0F\00\05\00\06\00\01\80\00\FF\00\00\00\FF\01\00@\00\FF\7F\18\00\00\01m$\DD\FF\11\00\DC\D8\DE\FF\00\80\06\00\03\00\CA\FF\00\00\06\00\10\00R,\01\00\01\00\01\80\03\00\07\00\DD\C9\E0\FF\10\00\02\00\01\80\CCq\FE\FF\DB\FF\12\00!\00\05\00\11\00\FF\FF\1F\16\00\00&\00\0D\00\01\04\11\00\00\00\B9\FC=\1A\01\00\01\00\01\80\FF\7F\FF\FF\FF\FF\06\00\02\00\00\00 \00\13\00\02\00\BF\89\01\00\04\00\01\80\C4@\01\00\01\00\01\80\DA\FFuh\02\00\FF\F6\BF\F6\FE\FF\02\00\FE\FF\02\00\00\00\C1\FF\D9\FF\02\00\12\00\FF\FF\12\00\11\00\01\80@\00\E1\FF\82\93\DF\FF\03\00\FE\FF\C0\FF\01\00\FF\7F\E4\FF\01\00\06\00\07\00\07\00\01\04\01\00\05\00\00\00\06\00\FF\7F\07\00\01\80\01\00\FF\FF\FF\BF\00\00\F4E7\00\FA\FF\1B\00\01\00\FF\7F\00\00\1A\00\E1\8E\C5\FF\FF\FF\00\00\04\00\E7\B0\FF\03\12\00k<\07\00\F4\C0\FF\FF\12\00\C5\FF\00\00\05\00\C3\FF\00\00\00\00\00\80\FF\FFA\A5\C5\FB\06\00?\00\00\C0\E7\16\01\E0\C1\FF\01\00\07\00\00\00\00\00\01\E0\89\D7\01\80\5C\B8\AA\83\02\00\FF\7F\00\00\0F\00\FF\FF\CE\FF\FF\7F\FF\7F\13\00\C9\19\00\00\DC\1B", align 2
@harness.data2 = internal global [1 x i16] [i16 -61], align 2
@harness.result0 = internal global [1 x i8] [i8 90], align 1
@harness.expected0 = internal global [1 x i8] [i8 109], align 1
define i32 @main() noinline optnone {
  %t0 = load volatile i32, i32* bitcast ([1 x i32]* @harness.data0 to i32*), align 4
  %t1 = load volatile i16, i16* bitcast ([1 x i16]* @harness.data2 to i16*), align 2
  %t2 = call i8 @part.0(i32 %t0, i16* bitcast ([2042 x i8]* @harness.data1 to i16*), i16 %t1) noinline
  store volatile i8 %t2, i8* bitcast ([1 x i8]* @harness.result0 to i8*), align 1
  %t3 = call i32 @harness.differs(i8* bitcast ([1 x i8]* @harness.result0 to i8*), i8* bitcast ([1 x i8]* @harness.expected0 to i8*), i64 1, i64 0, i8 0)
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
