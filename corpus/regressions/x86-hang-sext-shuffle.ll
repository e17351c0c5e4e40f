; RUN: llc -mtriple=x86_64-linux-gnu -mattr=+avx2 -O0 < %s
define void @conv2d(<11 x i32>* %p0, <2 x i8>* %p1, <5 x i32>* %p2) {
  %v0 = load <2 x i8>, <2 x i8>* %p1, align 64
  %v1 = shufflevector <2 x i8> %v0, <2 x i8> undef, <10 x i32> <i32 0, i32 1, i32 0, i32 1, i32 0, i32 1, i32 0, i32 1, i32 0, i32 1>
  %v2 = sext <10 x i8> %v1 to <10 x i32>
  %v3 = shufflevector <10 x i32> %v2, <10 x i32> undef, <5 x i32> <i32 1, i32 3, i32 5, i32 7, i32 9>
  store <5 x i32> %v3, <5 x i32>* %p2
  %v4 = shufflevector <2 x i8> %v0, <2 x i8> undef, <11 x i32> <i32 0, i32 1, i32 0, i32 1, i32 0, i32 1, i32 0, i32 1, i32 0, i32 1, i32 0>
  %v5 = sext <11 x i8> %v4 to <11 x i32>
  store <11 x i32> %v5, <11 x i32>* %p0
  ret void
}
