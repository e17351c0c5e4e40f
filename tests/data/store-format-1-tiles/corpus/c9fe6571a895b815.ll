; RUN: llc -mtriple=x86_64-linux-gnu -mcpu=skylake-avx512 -O3 < %s
define void @tile(i8* %memory) {
  %a0 = bitcast i8* %memory to i16*
  %v0 = load volatile i16, i16* %a0, align 64
  %v3 = ashr i16 %v0, 3
  %a3 = getelementptr i8, i8* %memory, i64 4
  %a4 = bitcast i8* %a3 to i16*
  store i16 %v3, i16* %a4, align 1
  ret void
}
