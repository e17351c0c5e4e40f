; RUN: llc -mtriple=x86_64-linux-gnu -mattr=+avx < %s
define <4 x i64> @conv2d(<5 x i64>* %p0) {
  %v0 = load <5 x i64>, <5 x i64>* %p0, align 8, !nontemporal !0
  %v1 = shufflevector <5 x i64> %v0, <5 x i64> undef, <8 x i32> <i32 0, i32 1, i32 0, i32 1, i32 0, i32 1, i32 2, i32 3>
  %v2 = shufflevector <8 x i64> %v1, <8 x i64> undef, <4 x i32> <i32 0, i32 2, i32 4, i32 6>
  ret <4 x i64> %v2
}
!0 = !{i32 1}
