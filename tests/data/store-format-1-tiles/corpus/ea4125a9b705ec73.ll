; RUN: llc -mtriple=x86_64-linux-gnu -mcpu=core-avx2 < %s
define void @tile(i8* %memory) {
  %a0 = bitcast i8* %memory to i32*
  %v0 = load i32, i32* %a0, align 4
  %v1 = trunc i32 %v0 to i24
  %v6 = icmp sge i24 %v1, -2097152
  %v10 = zext i1 %v6 to i8
  %a5 = getelementptr i8, i8* %memory, i64 8
  store i8 %v10, i8* %a5, align 8
  ret void
}
