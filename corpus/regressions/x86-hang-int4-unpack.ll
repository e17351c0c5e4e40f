; RUN: llc -mtriple=x86_64-linux-gnu -mcpu=skylake-avx512 < %s
define <34 x i8> @conv2d(<17 x i8> %a0, <17 x i8> %a1) {
  %v0 = and <17 x i8> %a0, %a1
  %v1 = lshr <17 x i8> %a0, <i8 4, i8 4, i8 4, i8 4, i8 4, i8 4, i8 4, i8 4, i8 4, i8 4, i8 4, i8 4, i8 4, i8 4, i8 4, i8 4, i8 4>
  %v2 = shufflevector <17 x i8> %v0, <17 x i8> %v1, <34 x i32> <i32 0, i32 17, i32 1, i32 18, i32 2, i32 19, i32 3, i32 20, i32 4, i32 21, i32 5, i32 22, i32 6, i32 23, i32 7, i32 24, i32 8, i32 25, i32 9, i32 26, i32 10, i32 27, i32 11, i32 28, i32 12, i32 29, i32 13, i32 30, i32 14, i32 31, i32 15, i32 32, i32 16, i32 33>
  ret <34 x i8> %v2
}
