; RUN: llc -mtriple=x86_64-linux-gnu -mattr=+avx2 < %s
define <16 x i16> @t0(<16 x i16> %a0, <8 x i8>* %p0, <8 x i1> %a1) {
  %v0 = shufflevector <16 x i16> %a0, <16 x i16> undef, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %v1 = shufflevector <16 x i16> %a0, <16 x i16> undef, <8 x i32> <i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %v2 = load <8 x i8>, <8 x i8>* %p0
  %v3 = icmp ugt <8 x i8> %v2, zeroinitializer
  %v4 = select <8 x i1> %v3, <8 x i16> <i16 1, i16 1, i16 1, i16 1, i16 1, i16 1, i16 1, i16 1>, <8 x i16> %v0
  %v5 = select <8 x i1> %a1, <8 x i16> <i16 1, i16 1, i16 1, i16 1, i16 1, i16 1, i16 1, i16 1>, <8 x i16> %v1
  %v6 = shufflevector <8 x i16> %v4, <8 x i16> %v5, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  ret <16 x i16> %v6
}
